controller:
  pod:
    tolerations:
      - key: CriticalAddonsOnly
        operator: Exists

certificates:
  tolerations: []
