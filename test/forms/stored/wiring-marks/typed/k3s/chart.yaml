apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: k}
spec:
  chart: k
  valuesContent: |
    fixed: false
