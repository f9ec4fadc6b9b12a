replicas: 1
tolerations:
  - {key: spot, operator: Exists, effect: NoSchedule}
