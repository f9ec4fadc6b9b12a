resources: [workloads.yaml]
