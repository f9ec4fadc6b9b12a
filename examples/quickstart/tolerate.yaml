tolerations: [dedicated=infra:NoSchedule]

components:
  # With a chart in place of `paths`, tolerate would find the values itself, and check every pod. That needs helm.
  ingress:
    helm: {paths: [controller.tolerations], values: [ingress-values.yaml]}
  # A Kustomize Component is a patch that your own kustomization lists.
  dns:
    manifests: [dns.yaml]
    emit: component
