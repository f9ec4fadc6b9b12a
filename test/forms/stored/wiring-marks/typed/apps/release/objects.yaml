apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: f, namespace: shop}
spec:
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system}
  values: {fixed: false}
