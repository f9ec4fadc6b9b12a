apiVersion: example.com/v1
kind: Queue
metadata:
  name: orders
spec:
  brokers:
    replicas: 3
    tolerations:
      - key: CriticalAddonsOnly
        operator: Exists
