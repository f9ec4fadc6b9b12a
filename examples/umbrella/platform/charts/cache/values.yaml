primary:
  tolerations: []
