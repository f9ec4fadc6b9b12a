web:
  tolerations:
    - key: own # mine
      operator: Exists
vault:
  tolerations: |
    - key: own
      operator: Exists
