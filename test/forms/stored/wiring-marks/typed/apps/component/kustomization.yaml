resources:
  - objects.yaml
components: []
