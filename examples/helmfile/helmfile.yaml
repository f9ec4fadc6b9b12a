environments:
  prod:
    values:
      - replicas: 3
---
releases:
  - name: shop
    namespace: shop
    chart: ./charts/shop
    values:
      - values/shop.yaml.gotmpl
      - generated/shop/values.yaml # written by `tolerate generate`
