web:
  tolerations:
    - key: own # mine
      operator: Exists
    - key: spot # tolerate
      operator: Equal
      value: "true"
      effect: NoSchedule
    - key: gone # tolerate
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 60
    - key: dedicated # tolerate
      operator: Equal
      value: infra
      effect: NoSchedule
  nodeSelector: # tolerate
    example.com/pool: infra # tolerate
vault:
  tolerations: | # tolerate: replaced " |", kept 2+0 lines (sum 5f2rbc)
    - key: own
      operator: Exists
    - key: spot
      operator: Equal
      value: "true"
      effect: NoSchedule
    - key: gone
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 60
