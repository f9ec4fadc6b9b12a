web:
  replicas: 1
  tolerations:
    - key: CriticalAddonsOnly
      operator: Exists

worker:
  enabled: false
  tolerations: []

migrations:
  job:
    tolerations: []
