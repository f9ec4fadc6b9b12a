apiVersion: apps/v1
kind: Deployment
metadata:
  name: manager
spec:
  selector:
    matchLabels: {app: fleet}
  template:
    metadata:
      labels: {app: fleet}
    spec:
      containers:
        - name: manager
          image: registry.example/fleet:2.4.0
      tolerations:
        - key: node-role.kubernetes.io/master
          effect: NoSchedule
