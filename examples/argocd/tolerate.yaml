tolerations: [dedicated=infra:NoSchedule]

components:
  shop:
    argocd: apps/shop.yaml
    emit: in-place
    # Only this copy needs it: the Application names another repository than the one that you have cloned.
    helm: {chart: charts/shop}
