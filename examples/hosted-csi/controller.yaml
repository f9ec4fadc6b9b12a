apiVersion: apps/v1
kind: Deployment
metadata:
  name: disk-csi-controller
  namespace: clusters-blue
spec:
  selector:
    matchLabels: {app: disk-csi}
  template:
    metadata:
      labels: {app: disk-csi}
    spec:
      containers:
        - name: driver
          image: registry.example/disk-csi:1.8.2
      tolerations:
        - {key: hypershift.openshift.io/control-plane, operator: Equal, value: "true", effect: NoSchedule}
        - {key: hypershift.openshift.io/cluster, operator: Equal, value: clusters-blue, effect: NoSchedule}
