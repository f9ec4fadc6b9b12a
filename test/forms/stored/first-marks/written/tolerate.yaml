tolerations:
  - spot=true:NoSchedule
  - {key: gone, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
pools:
  infra: {labels: {example.com/pool: infra}, taints: [dedicated=infra:NoSchedule]}
components:
  manifests-overlay: {manifests: plain, emit: overlay}
  manifests-component: {manifests: plain, emit: component}
  manifests-in-place:
    manifests: in-place/manifests.yaml
    emit: in-place
    runOn: infra
    workloads: [{match: {name: skipped}, skip: true}]
  kustomize-overlay: {kustomize: base, emit: overlay, runOn: infra}
  kustomize-component: {kustomize: base, emit: component}
  helm-values: {helm: {chart: chart, values: [values/fixed.yaml], postRender: true}}
  helm-in-place:
    helm: {chart: chart, values: [in-place/values.yaml]}
    emit: in-place
    workloads: [{match: {name: web}, runOn: infra}]
  helm-repeated-list:
    helm:
      chart: chart
      values: [values/workers.yaml, in-place/empty-values.yaml]
      paths: ["workers[0].tolerations", "workers[1].tolerations"]
    emit: in-place
  flux-component: {flux: flux/release.yaml, emit: component}
  flux-values: {flux: flux/release.yaml, emit: values}
  flux-in-place: {flux: in-place/flux.yaml, emit: in-place}
  argocd-component: {argocd: argocd/app.yaml, emit: component}
  argocd-values: {argocd: argocd/app.yaml, emit: values}
  argocd-object: {argocd: in-place/argocd-object.yaml, emit: in-place}
  argocd-string: {argocd: in-place/argocd-string.yaml, emit: in-place}
  argocd-quoted: {argocd: in-place/argocd-quoted.yaml, emit: in-place}
  helmfile-values: {helmfile: {path: helmfile, name: plain}}
  helmfile-in-place: {helmfile: {path: helmfile, name: edited}, emit: in-place}
