resources: [objects.yaml]
configMapGenerator: # tolerate wires values ../../generated/values
  - name: e-tolerations # tolerate wires values ../../generated/values: added this item
    namespace: shop
    files:
      - values.yaml=../../generated/values/values.yaml
    options:
      disableNameSuffixHash: true
