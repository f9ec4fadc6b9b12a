apiVersion: hypershift.openshift.io/v1beta1
kind: HostedControlPlane
metadata:
  name: blue
  namespace: clusters-blue
spec:
  tolerations:
    - {key: tenant, operator: Equal, value: blue, effect: NoSchedule}
    - {key: maintenance, operator: Exists, effect: NoExecute, tolerationSeconds: 600}
