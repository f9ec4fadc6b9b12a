import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { enter } from '../support/library.js';
import { deployment, exists, kustomization, podOf } from '../support/objects.js';
import { tools } from '../support/project.js';

const listed = (name, key) => deployment(name, key && { tolerations: [exists(key)] });
const overlay = (below, ...objects) => ({
  resources: [below],
  patches: objects.map((each) => ({ patch: JSON.stringify(each) })),
});
const specOf = (tolerations) => ({
  'tolerate.yaml': { tolerations, components: { apps: { select: 'all' } } },
});

describe.skipIf(!tools.kustomize)('overlays on an overlay that is deployed too', () => {
  it.each([
    [undefined, 'a'],
    ['own', 'own,a'],
  ])('each keep their list, where the base has %s', async (own, plain) => {
    const p = enter({
      ...kustomization('base', [listed('api'), listed('web', own)]),
      'overlays/staging/kustomization.yaml': overlay('../../base'),
      'overlays/prod/kustomization.yaml': overlay('../../base', listed('api', 'prod')),
      'overlays/prod-eu/kustomization.yaml': overlay('../prod', listed('web', 'eu')),
      'overlays/prod-us/kustomization.yaml': overlay('../prod'),
      ...specOf(['a:NoSchedule']),
    });
    const typed = () => [p.snapshot('base'), p.snapshot('overlays')];
    const before = typed();
    expect([(await generate()).ok, (await generate({ check: true })).ok]).toEqual([true, true]);
    const keysIn = (name) =>
      p.build(`overlays/${name}`).map((each) =>
        podOf(each)
          .tolerations.map(({ key }) => key)
          .join(),
      );
    expect(['staging', 'prod', 'prod-eu', 'prod-us'].map(keysIn)).toEqual([
      ['a', plain],
      ['prod,a', plain],
      ['prod,a', 'eu,a'],
      ['prod,a', plain],
    ]);
    p.write(specOf([]));
    await generate();
    expect(typed()).toEqual(before);
  });
});
