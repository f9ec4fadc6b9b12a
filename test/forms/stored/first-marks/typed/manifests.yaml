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
      nodeSelector:
        disk: ssd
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
      tolerations: [] # none yet
      nodeSelector: {}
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
      tolerations: [{key: own, operator: Exists}]
      nodeSelector: {disk: ssd}
---
apiVersion: v1
kind: Pod
metadata: {name: braces}
spec: {containers: [{name: app, image: app}]}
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
  - apiVersion: v1
    kind: Pod
    metadata: {name: skipped}
    spec:
      containers: [{name: app, image: app}]
      tolerations: *shared
