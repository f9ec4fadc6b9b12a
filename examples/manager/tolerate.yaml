# A Kustomize base with a namePrefix. The manager has one of the two entries already, and gains the other.
components:
  manager:
    kustomize: base
    use: [control-plane]
