apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata:
  name: shop
  namespace: kube-system
spec:
  repo: https://charts.example.com
  chart: shop
  version: 1.0.0
  targetNamespace: shop
---
apiVersion: helm.cattle.io/v1
kind: HelmChartConfig
metadata:
  name: shop
  namespace: kube-system
spec:
  valuesContent: |
    web:
      replicas: 2 # one for each zone
