controller:
  replicaCount: 2
  tolerations:
    - key: CriticalAddonsOnly
      operator: Exists
