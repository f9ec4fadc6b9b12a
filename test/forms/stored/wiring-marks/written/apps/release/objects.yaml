apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: f, namespace: shop}
spec:
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system}
  values: {fixed: false, web: {tolerations: [{key: default, operator: Exists}, {key: spot, operator: Equal, value: "true", effect: NoSchedule}]}, vault: {tolerations: "- key: spot\n  operator: Equal\n  value: \"true\"\n  effect: NoSchedule\n"}} # tolerate: added web; added web.tolerations; added web.tolerations[0] = {key: default, operator: Exists}; added web.tolerations[1] = {key: spot, operator: Equal, value: true, effect: NoSchedule}; added vault; added vault.tolerations = (checksum wole5e)
