tolerations: [spot=true:NoSchedule]
components:
  component: {kustomize: apps/component, emit: component}
  transformer: {kustomize: apps/transformer, emit: transformer}
  overlay: {kustomize: apps/overlay, emit: overlay}
  loose: {manifests: apps/loose, emit: component}
  edited: {manifests: apps/edited/objects.yaml, emit: in-place}
  values: {flux: apps/values/objects.yaml, emit: values}
  release: {flux: apps/release/objects.yaml, emit: in-place}
  argocd: {argocd: argocd/app.yaml, emit: values}
  k3s: {k3s: k3s/chart.yaml, helm: {chart: chart}, emit: in-place}
  helmfile: {helmfile: helmfile.yaml}
  policy: {pods: {namespaces: [jobs]}, via: apps/policies}
  kyverno: {pods: {namespaces: [runners]}, emit: kyverno, via: apps/policies}
