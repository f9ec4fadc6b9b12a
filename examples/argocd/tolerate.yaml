tolerations: [dedicated=infra:NoSchedule]

components:
  shop:
    argocd: apps/shop.yaml
    emit: in-place
