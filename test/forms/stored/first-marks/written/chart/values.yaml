web:
  tolerations:
    - {key: default, operator: Exists}
  nodeSelector: {}
vault:
  tolerations: ""
workers: []
fixed: false
