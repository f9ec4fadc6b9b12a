pools:
  old:
    labels: {pool: old}
    taints: [pool=old:NoSchedule]
  infra:
    labels: {node-role.kubernetes.io/infra: ""}
    taints: [dedicated=infra:NoSchedule]

components:
  gateway:
    manifests: [gateway.yaml]
    emit: in-place
    tolerations: []
