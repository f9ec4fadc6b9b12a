// Seeded repositories and changes to them, judged by flux build, kustomize, helm and helmfile.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { diff, generate } from '../../../src/index.js';
import { REPOSITORIES } from '../../prove/repositories.js';
import { lacksTools } from '../../sources/support.js';
import { enter } from '../../support/library.js';
import { commitAll, tools } from '../../support/project.js';
import { scaled, SEED } from '../../support/seeds.js';

const numRuns = scaled(1);
const seed = SEED + 2;

const keysOf = (list) => list?.map(({ key }) => key).join() ?? null;

/** Each pod that differs, as "cluster name before after". */
const between = (before, after) =>
  after
    .flatMap((pods, index) =>
      Object.keys({ ...before[index], ...pods })
        .map((name) => [`c${index}`, name, keysOf(before[index][name]), keysOf(pods[name])])
        .filter(([, , had, has]) => had !== has),
    )
    .map((row) => JSON.stringify(row))
    .sort();

const listed = ({ workloads }, amount) =>
  workloads
    .flatMap(({ clusters, name, before, after }) =>
      (amount > 1 ? clusters : ['c0']).map((cluster) =>
        JSON.stringify([
          cluster,
          name,
          ...[before, after].map((each) => each && keysOf(each.tolerations ?? [])),
        ]),
      ),
    )
    .sort();

const CHANGES = [
  ['charts/shop/values.yaml', 'key: default', 'key: renamed'],
  ['charts/shop/values.yaml', 'enabled: false', 'enabled: true'],
  ['apps/base/own.yaml', 'key: own', 'key: other'],
  ['shared.yaml', /^/, 'worker: {enabled: true}\n'],
];

const verdictOf = ({ ok, workloads, files }) => [
  ok,
  workloads.filter(({ status }) => status !== 'ok').map(({ name }) => name),
  files.filter(({ status }) => status !== 'unchanged').map(({ name }) => name),
];

async function follow({ files, pods }, [file, from, to]) {
  const p = enter(files);
  async function step(change) {
    commitAll(p);
    const before = pods(p);
    await change();
    const report = await diff();
    expect([listed(report, before.length), report.findings]).toEqual([between(before, pods(p)), []]);
  }
  await step(() => {
    p.write({
      'tolerate.yaml': { tolerations: ['all:NoSchedule'], components: { apps: { select: 'all' } } },
    });
    return generate();
  });
  await step(() => p.write({ [file]: p.read(file).replace(from, to) }));
  expect(verdictOf(await generate({ check: true, base: 'HEAD' }))).toEqual(
    verdictOf(await generate({ check: true })),
  );
}

describe.skipIf(lacksTools || !tools.flux || !tools.helmfile)('diff and --base', () => {
  const cases = Object.entries(REPOSITORIES).flatMap(([name, arbitrary]) =>
    fc.sample(fc.tuple(arbitrary, fc.nat()), { seed, numRuns }).map(([each, choice]) => {
      const possible = CHANGES.filter(([file]) => file in each.files);
      return [name, JSON.stringify(each.shape), possible[choice % possible.length], each];
    }),
  );
  it.each(cases)('with %s: %s, %s', (_name, _shape, change, repository) => follow(repository, change));
});
