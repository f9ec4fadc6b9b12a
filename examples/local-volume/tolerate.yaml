# A custom resource: the operator gives spec.tolerations to the pods that it makes.
components:
  local-storage:
    manifests: [local-volume.yaml]
    tolerations: [localstorage=testvalue:NoSchedule]
