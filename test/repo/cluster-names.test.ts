import { cpSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { clusterNames } from '../../src/repo/clusters.js';
import { NAMES_A_CLUSTER } from '../../src/repo/repository.js';
import { enter } from '../support/library.js';
import { deployment, exists, kustomization } from '../support/objects.js';
import { tools } from '../support/project.js';

describe('the name of an overlay', () => {
  it.each([
    ['prod/eu prod/us staging', 'eu us staging'],
    ['prod/eu prod/us staging/eu staging/us', 'prod prod staging staging'],
    ['prod/shop prod/blog staging/shop', 'prod prod staging'],
    ['shop/prod shop/staging blog/prod/eu blog/prod/us', 'prod staging prod prod'],
  ])('among %s is %s', (ways, names) => {
    expect([...clusterNames(ways.split(' '), true).values()].join(' ')).toBe(names);
  });

  it('stands for a stage only as a whole word', () => {
    const names = 'prod production eu-staging dev2 product device-plugin testkube'.split(' ');
    expect(names.filter((name) => NAMES_A_CLUSTER.test(name))).toEqual(names.slice(0, 4));
  });

  it.skipIf(!tools.kustomize)('at the top is the same in each clone', async () => {
    const patches = [{ patch: JSON.stringify(deployment('web', { tolerations: [exists('own')] })) }];
    const spec = { tolerations: ['a:NoSchedule'], components: { apps: { select: 'all' } } };
    const first = enter({ ...kustomization('.', [deployment('web')], { patches }), 'tolerate.yaml': spec });
    first.exec('git', ['init', '-q']);
    expect((await generate()).ok).toBe(true);
    cpSync(first.dir, enter({}).dir, { recursive: true });
    expect((await generate({ check: true })).ok).toBe(true);
  });
});
