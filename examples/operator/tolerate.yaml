tolerations: [dedicated=infra:NoSchedule]

components:
  resources:
    manifests: [prometheus.yaml, queue.yaml]
    emit: in-place
  runner:
    helm: charts/runner
