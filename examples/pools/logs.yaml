apiVersion: apps/v1
kind: DaemonSet
metadata: {name: collector, namespace: logs}
spec:
  selector:
    matchLabels: {app: collector}
  template:
    metadata:
      labels: {app: collector}
    spec:
      containers:
        - {name: collector, image: example.com/collector:1}
