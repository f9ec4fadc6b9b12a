global:
  tolerations:
    - key: CriticalAddonsOnly
      operator: Exists
