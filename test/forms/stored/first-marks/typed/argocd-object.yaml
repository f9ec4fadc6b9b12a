apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
spec:
  destination: {namespace: shop}
  source:
    repoURL: https://git.example/self
    path: chart
    helm:
      valuesObject:
        web: {tolerations: [{key: own, operator: Exists}]}
