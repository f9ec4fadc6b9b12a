apiVersion: apps/v1
kind: Deployment
metadata:
  name: dns
spec:
  selector:
    matchLabels: {app: dns}
  template:
    metadata:
      labels: {app: dns}
    spec:
      containers:
        - name: dns
          image: example.com/dns:1.0.0
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
