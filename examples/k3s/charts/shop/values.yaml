web:
  replicas: 1
  tolerations:
    - key: CriticalAddonsOnly
      operator: Exists
