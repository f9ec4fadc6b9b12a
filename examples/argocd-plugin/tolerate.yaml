tolerations: [dedicated=infra:NoSchedule]

components:
  shop:
    helm:
      chart: charts/shop
      namespace: shop
      values: [values/shop.yaml]
      # The plugin reaches the pods that values do not.
      postRender: true
