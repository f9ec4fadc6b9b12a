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
      values: |-
        fixed: false
        web: # tolerate
          tolerations: # tolerate
            - key: default # tolerate
              operator: Exists
            - key: spot # tolerate
              operator: Equal
              value: "true"
              effect: NoSchedule
            - key: gone # tolerate
              operator: Exists
              effect: NoExecute
              tolerationSeconds: 60
        vault: # tolerate
          tolerations: | # tolerate: added (sum 50onb0)
            - key: spot
              operator: Equal
              value: "true"
              effect: NoSchedule
            - key: gone
              operator: Exists
              effect: NoExecute
              tolerationSeconds: 60
