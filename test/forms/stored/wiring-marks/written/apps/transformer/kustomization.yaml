resources: [objects.yaml]
transformers: # tolerate wires transformer ../../generated/transformer
  - ../../generated/transformer # tolerate wires transformer ../../generated/transformer: added this item
