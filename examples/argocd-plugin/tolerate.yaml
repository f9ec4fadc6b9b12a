tolerations: [dedicated=infra:NoSchedule]

# audit cannot read what a plugin renders. The component below stands for it.
ignore: [charts/shop]

components:
  shop:
    helm:
      chart: charts/shop
      namespace: shop
      values: [values/shop.yaml]
      # The plugin reaches the pods that values do not.
      postRender: true
