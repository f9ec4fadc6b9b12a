// Seeded repositories whose clusters are to get different things. flux build, kustomize, helm and helmfile judge each step.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatDiagnostic, generate } from '../../../src/index.js';
import { REPOSITORIES } from '../../prove/repositories.js';
import { filesOf } from '../../prove/user-steps.js';
import { lacksTools } from '../../sources/support.js';
import { enter } from '../../support/library.js';
import { tools } from '../../support/project.js';
import { scaled, SEED } from '../../support/seeds.js';

const numRuns = scaled(1);

/** For each cluster and pod, the keys that it tolerates, with those that `more` gives for the cluster's index. */
const keysOf = (clusters, more = () => []) =>
  clusters.map((pods, index) =>
    Object.fromEntries(
      Object.entries(pods).map(([name, list]) => [
        name,
        [...list.map(({ key }) => key), ...more(index)].sort(),
      ]),
    ),
  );

const withoutSpec = (p) => filesOf(p).filter(([name]) => name !== 'tolerate.yaml');

async function differ({ files, pods }) {
  const p = enter(files);
  p.exec('git', ['init', '-q']);
  const [bytes, before] = [withoutSpec(p), pods(p)];
  async function step(select, spec, more) {
    p.write({
      'tolerate.yaml': { tolerations: ['all:NoSchedule'], components: { apps: { select } }, ...spec },
    });
    const { ok, findings } = await generate();
    const said = findings.map(formatDiagnostic).join('\n');
    expect(keysOf(pods(p)), said).toEqual(keysOf(before, more));
    expect([ok, (await generate({ check: true })).ok], said).toEqual([true, true]);
  }
  await step('all', {}, () => ['all']);
  await step('all', { environments: { c0: { tolerations: ['one:NoSchedule'] } } }, (index) => [
    'all',
    ...(index === 0 ? ['one'] : []),
  ]);
  await step({ cluster: 'c1' }, {}, (index) => (index === 1 ? ['all'] : []));
  await step('all', { tolerations: [] }, () => []);
  expect(withoutSpec(p)).toEqual(bytes);
}

describe.skipIf(lacksTools || !tools.flux || !tools.helmfile)('clusters that differ', () => {
  const hasTwo = ({ shape }) => (shape.clusters ?? shape).length > 1;
  const repositories = Object.entries(REPOSITORIES).flatMap(([name, arbitrary]) =>
    fc
      .sample(arbitrary.filter(hasTwo), { seed: SEED, numRuns })
      .map((each) => [name, JSON.stringify(each.shape), each]),
  );
  it.each(repositories)('with %s: %s', (_name, _shape, repository) => differ(repository));
});
