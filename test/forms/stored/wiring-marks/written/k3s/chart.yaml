apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: k}
spec:
  chart: k
  valuesContent: |
    fixed: false
    web: # tolerate
      tolerations: # tolerate
        - key: default # tolerate
          operator: Exists
        - key: spot # tolerate
          operator: Equal
          value: "true"
          effect: NoSchedule
    vault: # tolerate
      tolerations: | # tolerate: added this key (checksum i2yknv)
        - key: spot
          operator: Equal
          value: "true"
          effect: NoSchedule
