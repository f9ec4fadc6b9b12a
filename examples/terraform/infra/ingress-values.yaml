controller:
  tolerations:
    - key: CriticalAddonsOnly
      operator: Exists
