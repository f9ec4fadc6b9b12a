apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    path: charts/shop
    helm:
      values: |
        web:
          replicas: 2 # one for each zone
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
