resources: # tolerate wires policy ../../generated/policy: was []
  - ../../generated/policy # tolerate wires policy ../../generated/policy: added this item
  - ../../generated/kyverno # tolerate wires kyverno ../../generated/kyverno: added this item
