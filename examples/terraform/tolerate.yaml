tolerations: [dedicated=infra:NoSchedule]

components:
  ingress:
    helm:
      chart: charts/ingress
      release: ingress
      namespace: edge
      values: [infra/ingress-values.yaml]
