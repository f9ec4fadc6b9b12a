tolerations: [dedicated=infra:NoSchedule]

components:
  shop:
    flux: apps/shop
    via: clusters/prod
