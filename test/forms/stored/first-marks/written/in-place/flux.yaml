apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
  namespace: shop
spec:
  interval: 1h
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: self}
  values:
    fixed: true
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
      tolerations: | # tolerate: added (sum ylv07o)
        - key: spot
          operator: Equal
          value: "true"
          effect: NoSchedule
        - key: gone
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 60
  postRenderers: # tolerate
    - kustomize: # tolerate
        patches:
          - target:
              group: apps
              kind: Deployment
              name: fixed
            patch: |
              - op: test
                path: /spec/template/spec/tolerations
                value: null
              - op: add
                path: /spec/template/spec/tolerations
                value:
                  - key: spot
                    operator: Equal
                    value: "true"
                    effect: NoSchedule
                  - key: gone
                    operator: Exists
                    effect: NoExecute
                    tolerationSeconds: 60
