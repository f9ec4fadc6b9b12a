controller:
  tolerations: []
