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
        web: {tolerations: [{key: own, operator: Exists}, {key: spot, operator: Equal, value: "true", effect: NoSchedule}, {key: gone, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]} # tolerate: owns /tolerations/1@l0md1q /tolerations/2@y6amn0
        vault: # tolerate
          tolerations: | # tolerate: added (sum 3rhb3g)
            - key: spot
              operator: Equal
              value: "true"
              effect: NoSchedule
            - key: gone
              operator: Exists
              effect: NoExecute
              tolerationSeconds: 60
