tolerations: [dedicated=infra:NoSchedule]

components:
  platform:
    helm: platform
    workloads:
      - match: {kind: StatefulSet}
        tolerations: [storage=local:NoSchedule]
