tolerations: [dedicated=infra:NoSchedule]

components:
  ingress:
    helm: charts/ingress-1.0.0
