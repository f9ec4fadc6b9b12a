import { describe, expect, it } from 'vitest';
import { project, tools } from '../../support/project.js';
import { adopt, chart, configMap, INFRA, scan } from './support.js';

describe('charts', () => {
  it('are components, but for subcharts, libraries and those without pods', () => {
    const { names, stderr } = scan(
      project({
        ...chart('charts/shop', 'shop'),
        ...chart('charts/shop/charts/db', 'db'),
        ...chart('charts/common', 'common', { type: 'library' }),
        'charts/settings/Chart.yaml': { name: 'settings' },
        'charts/settings/templates/a.yaml': configMap('a'),
        ...chart('inflated/charts/cache', 'cache'),
        'inflated/kustomization.yaml': { helmCharts: [{ name: 'cache' }] },
      }),
    );
    expect(names).toEqual(['inflated', 'shop']);
    expect(stderr.match(/(?<=passed over, as ).*/g)).toEqual(['a chart without workloads: charts/settings']);
  });
});

describe.skipIf(!tools.helm4)('the tolerations of a chart go', () => {
  it.each([
    ['in its values.yaml, which has the key', chart('My_Web', 'web'), 'My_Web/values.yaml'],
    [
      'in the values file that is named for it',
      { ...chart('web', 'web'), 'values/web.yaml': 'a: b' },
      'values/web.yaml',
    ],
    [
      'in a file of their own, where values.yaml lacks the key',
      chart('web', 'web', { values: '' }),
      'generated/web/values.yaml',
    ],
    [
      'in a file of their own, where another would hide them',
      { ...chart('web', 'web'), 'web/values-prod.yaml': 'tolerations: []' },
      'generated/web/values.yaml',
    ],
  ])('%s', (_, files, home) => {
    const repo = project(files);
    expect(adopt(repo).status).toBe(0);
    expect(repo.yaml(home).tolerations).toEqual([INFRA]);
    expect(repo.read('tolerate.yaml').includes('By hand')).toBe(home.startsWith('generated'));
  });
});
