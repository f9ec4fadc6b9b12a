import { describe, expect, it } from 'vitest';
import { generate } from '../../../src/index.js';
import { fluxBuild } from '../../commands/gate/support.js';
import { INFRA } from '../../support/charts.js';
import { exists, kustomization } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import {
  DEFAULT,
  fluxKustomization,
  helmRelease,
  lacksTools,
  listOf,
  OWN,
  repository,
  valuesPatch,
} from '../support.js';

const environments = { prod: { tolerations: ['prod:NoSchedule'] } };

/** Two clusters with an overlay each. `overlay` and `deployer` are more fields for those of prod. */
const clusters = (names, overlay = {}, deployer = {}) => ({
  ...kustomization(
    'base',
    names.map((name) => helmRelease({}, { name })),
  ),
  'apps/dev/kustomization.yaml': { resources: ['../../base'] },
  'apps/prod/kustomization.yaml': { resources: ['../../base'], ...overlay },
  'clusters/dev/apps.yaml': fluxKustomization('./apps/dev'),
  'clusters/prod/apps.yaml': fluxKustomization('./apps/prod', deployer),
});

const listsIn = (p, name) =>
  fluxBuild(p, `apps/${name}`, `clusters/${name}/apps.yaml`).map(({ spec }) => spec.values?.web.tolerations);

describe.skipIf(lacksTools || !tools.flux)('Flux clusters that share a base', () => {
  const patches = [valuesPatch(listOf(OWN))];

  it.each([
    ['the overlay', [{ patches }]],
    ['the deployer', [{}, { patches }]],
  ])('each get their own, where %s of one sets the lists of two releases', async (_, fields) => {
    const p = repository({ select: 'all' }, clusters(['a', 'b'], ...fields), { environments });
    expect([(await generate()).ok, (await generate({ check: true })).ok]).toEqual([true, true]);
    expect(listsIn(p, 'prod')).toEqual(Array(2).fill([OWN, INFRA, exists('prod')]));
    expect(listsIn(p, 'dev')).toEqual(Array(2).fill([DEFAULT, INFRA]));
  });

  it('are not both changed where one is ignored', async () => {
    const sync = (name) => fluxKustomization(`./clusters/${name}`, {}, 'flux-system');
    const files = {
      ...clusters(['a']),
      ...kustomization('clusters/dev/flux-system', [sync('dev')]),
      ...kustomization('clusters/prod/flux-system', [sync('prod')]),
    };
    const p = repository({ select: 'all' }, files, { ignore: ['clusters/dev'] });
    expect((await generate()).ok).toBe(true);
    expect([listsIn(p, 'dev'), listsIn(p, 'prod')]).toEqual([[undefined], [[DEFAULT, INFRA]]]);
  });

  it('get no reference to a ConfigMap that an overlay renames', async () => {
    const files = clusters(['a'], { namePrefix: 'prod-' });
    const p = repository({ select: 'all', emit: 'values' }, files);
    expect([(await generate()).ok, p.read('base/objects.yaml')]).toEqual([false, files['base/objects.yaml']]);
  });
});
