resources: [objects.yaml]
