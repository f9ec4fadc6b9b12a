const ofKind =
  (kind, base) =>
  (spec = {}, name = 'shop') => ({
    apiVersion: 'helm.cattle.io/v1',
    kind,
    metadata: { name, namespace: 'shop' },
    spec: { ...base, ...spec },
  });

export const helmChart = ofKind('HelmChart', { repo: 'https://charts.invalid', chart: 'shop' });
export const config = ofKind('HelmChartConfig', {});
