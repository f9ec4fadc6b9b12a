apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway}
    spec:
      containers:
        - name: gateway
          image: example.com/gateway:1.0.0
      nodeSelector:
        pool: old
      tolerations:
        - key: pool
          value: old
          effect: NoSchedule
