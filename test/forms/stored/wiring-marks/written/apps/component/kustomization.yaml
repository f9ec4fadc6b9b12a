resources:
  - objects.yaml
components: # tolerate wires component ../../generated/component: was []
  - ../../generated/component # tolerate wires component ../../generated/component: added this item
