apiVersion: apps/v1
kind: Deployment
metadata:
  name: bare
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
      tolerations: # tolerate
        - key: spot # tolerate
          operator: Equal
          value: "true"
          effect: NoSchedule
        - key: gone # tolerate
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 60
        - key: dedicated # tolerate
          operator: Equal
          value: infra
          effect: NoSchedule
      nodeSelector: # tolerate
        example.com/pool: infra # tolerate
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: listed
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
      tolerations:
        - key: own
          operator: Exists
        - key: spot # tolerate
          operator: Equal
          value: "true"
          effect: NoSchedule
        - key: gone # tolerate
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 60
        - key: dedicated # tolerate
          operator: Equal
          value: infra
          effect: NoSchedule
      nodeSelector:
        disk: ssd
        example.com/pool: infra # tolerate
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: empty
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
      tolerations: # tolerate: was [] # none yet
        - key: spot # tolerate
          operator: Equal
          value: "true"
          effect: NoSchedule
        - key: gone # tolerate
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 60
        - key: dedicated # tolerate
          operator: Equal
          value: infra
          effect: NoSchedule
      nodeSelector: # tolerate: was {}
        example.com/pool: infra # tolerate
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flow
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
      tolerations: [{key: own, operator: Exists}, {key: spot, operator: Equal, value: "true", effect: NoSchedule}, {key: gone, operator: Exists, effect: NoExecute, tolerationSeconds: 60}, {key: dedicated, operator: Equal, value: infra, effect: NoSchedule}] # tolerate: owns /1@l0md1q /2@y6amn0 /3@psm69o
      nodeSelector: {disk: ssd, example.com/pool: infra} # tolerate: owns /example.com%2Fpool@6qnafi
---
apiVersion: v1
kind: Pod
metadata: {name: braces}
spec: {containers: [{name: app, image: app}], tolerations: [{key: spot, operator: Equal, value: "true", effect: NoSchedule}, {key: gone, operator: Exists, effect: NoExecute, tolerationSeconds: 60}, {key: dedicated, operator: Equal, value: infra, effect: NoSchedule}], nodeSelector: {example.com/pool: infra}} # tolerate: owns /tolerations@yt6mz7 /nodeSelector@tx6wxq
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: anchored}
    spec:
      containers: [{name: app, image: app}]
      tolerations: &shared
        - {key: own, operator: Exists}
        - key: spot # tolerate
          operator: Equal
          value: "true"
          effect: NoSchedule
        - key: gone # tolerate
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 60
        - key: dedicated # tolerate
          operator: Equal
          value: infra
          effect: NoSchedule
      nodeSelector: # tolerate
        example.com/pool: infra # tolerate
  - apiVersion: v1
    kind: Pod
    metadata: {name: skipped}
    spec:
      containers: [{name: app, image: app}]
      tolerations: # tolerate: was *shared (sum gu8u22)
        - key: own
          operator: Exists
