apiVersion: apps/v1
kind: Deployment
metadata: {name: d}
spec:
  template:
    spec:
      containers: [{name: main, image: example.com/main}]
      tolerations: [{key: own, operator: Exists}]
