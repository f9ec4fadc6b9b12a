# tolerate: was {}
web: # tolerate
  tolerations: # tolerate
    - key: default # tolerate
      operator: Exists
    - key: spot # tolerate
      operator: Equal
      value: "true"
      effect: NoSchedule
    - key: gone # tolerate
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 60
vault: # tolerate
  tolerations: | # tolerate: added (sum 50onb0)
    - key: spot
      operator: Equal
      value: "true"
      effect: NoSchedule
    - key: gone
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 60
workers: # tolerate
  - name: one # tolerate
    tolerations:
      - key: spot
        operator: Equal
        value: "true"
        effect: NoSchedule
      - key: gone
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 60
  - name: two # tolerate
    tolerations:
      - key: spot
        operator: Equal
        value: "true"
        effect: NoSchedule
      - key: gone
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 60
