tolerations: [dedicated=infra:NoSchedule]

components:
  shop:
    helmfile: {path: helmfile.yaml, environment: prod}
