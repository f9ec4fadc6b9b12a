apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: h}
spec:
  destination: {namespace: shop}
  source:
    repoURL: https://git.example.com/fleet
    path: chart
    helm: # tolerate wires values ../generated/argocd
      valueFiles: # tolerate wires values ../generated/argocd
        - ../generated/argocd/values.yaml # tolerate wires values ../generated/argocd: added this item
