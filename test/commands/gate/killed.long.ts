import { describe, expect, it } from 'vitest';
import { generate } from '../../../src/index.js';
import { fluxKustomization, lacksTools, repository } from '../../sources/support.js';
import { deployment, kustomization } from '../../support/objects.js';
import { keysOf, killedAt } from './support.js';

const deployed = {
  ...kustomization('apps/web', [deployment('web')]),
  'clusters/a.yaml': fluxKustomization('./apps/web'),
};

describe.skipIf(lacksTools)('a run that is killed', () => {
  const source = { manifests: 'apps/web/objects.yaml' };

  it.each([
    ['in-place', 'component'],
    ['component', 'transformer'],
    ['transformer', 'in-place'],
  ])('between %s and %s leaves a tree that builds', async (from, to) => {
    for (let nth = 1, status = null; status === null; nth++) {
      const p = repository({ ...source, emit: from }, deployed);
      await generate();
      p.respec({ components: { app: { ...source, emit: to } } });
      ({ status } = killedAt(p, nth));
      expect([[], ['dedicated']]).toContainEqual(keysOf(p.build('apps/web')));
      expect([(await generate()).ok, keysOf(p.build('apps/web'))]).toEqual([true, ['dedicated']]);
    }
  });
});
