apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  destination: {server: https://kubernetes.default.svc, namespace: shop}
  source:
    repoURL: https://git.example.com/platform/deploy.git
    targetRevision: main
    path: charts/shop
    plugin:
      name: tolerate
      parameters:
        - {name: component, string: shop}
        - {name: valueFiles, array: [../../values/shop.yaml, ../../generated/shop/values.yaml]}
