apiVersion: apps/v1
kind: Deployment
metadata:
  name: status
  namespace: shop
spec:
  selector:
    matchLabels: {app: status}
  template:
    metadata:
      labels: {app: status}
    spec:
      containers:
        - name: status
          image: example.com/status:1.0.0
