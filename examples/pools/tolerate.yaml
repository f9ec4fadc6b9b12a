pools:
  general: {}
  infra:
    labels: {node-role.kubernetes.io/infra: ""}
    taints: [dedicated=infra:NoSchedule]
  gpu:
    labels: {accelerator: nvidia}
    taints: [nvidia.com/gpu=present:NoSchedule]

components:
  ingress: {manifests: [ingress.yaml], runOn: infra}
  logs: {manifests: [logs.yaml], allowOn: [infra]}
  shop: {manifests: [shop.yaml], tolerations: []}
