apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: h}
spec:
  destination: {namespace: shop}
  source:
    repoURL: https://git.example.com/fleet
    path: chart
