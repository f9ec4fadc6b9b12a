// Takes seeded repositories from init to a withdrawal, with a step of the user's in between. flux build, kustomize, helm and helmfile judge each step.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseDocument } from 'yaml';
import { init } from '../../src/commands/init.js';
import { audit, formatDiagnostic, generate, verify } from '../../src/index.js';
import { lacksTools } from '../sources/support.js';
import { enter } from '../support/library.js';
import { tools } from '../support/project.js';
import { scaled, SEED } from '../support/seeds.js';
import { REPOSITORIES } from './repositories.js';
import { filesOf, STEPS } from './user-steps.js';

const RUNS = scaled(8);
const SHARES = { flux: 0.5, kustomize: 0.25, helmfile: 0.25 };

/** For each cluster and pod, the keys that it tolerates. */
const keysOf = (clusters, more = []) =>
  clusters.map((pods) =>
    Object.fromEntries(
      Object.entries(pods).map(([name, list]) => [name, [...list.map(({ key }) => key), ...more].sort()]),
    ),
  );

const withoutSpec = (p) => filesOf(p).filter(([name]) => name !== 'tolerate.yaml');

async function live({ files, pods }, step, nth) {
  const p = enter(files);
  p.exec('git', ['init', '-q']);
  const [bytes, before] = [withoutSpec(p), pods(p)];
  const respec = (key, value) => {
    const spec = parseDocument(p.read('tolerate.yaml'));
    spec.set(key, value);
    p.write({ 'tolerate.yaml': String(spec) });
  };
  async function expectOnEveryPod(key) {
    const { ok, findings } = await generate();
    expect(keysOf(pods(p)), findings.map(formatDiagnostic).join('\n')).toEqual(keysOf(before, [key]));
    expect(ok, findings.map(formatDiagnostic).join('\n')).toBe(true);
    expect([(await generate({ check: true })).ok, (await verify({ strict: true })).ok]).toEqual([true, true]);
  }

  await init({ toleration: ['first:NoSchedule'] });
  await expectOnEveryPod('first');
  expect((await audit()).uncovered).toEqual([]);

  respec('tolerations', ['second:NoSchedule']);
  const { workloads } = await verify();
  expect(workloads.filter(({ status }) => status === 'ok')).toEqual([]);
  await step.run(p, nth);
  // Whatever the step has left builds, and has lost nothing of the user's.
  const theirs = (clusters) =>
    clusters.map((each) =>
      Object.values(each).map((keys) => keys.filter((key) => !['first', 'second'].includes(key))),
    );
  expect(theirs(keysOf(pods(p)))).toEqual(theirs(keysOf(before)));
  await expectOnEveryPod('second');
  await step.undo?.(p);

  respec('tolerations', []);
  await generate();
  expect(keysOf(pods(p))).toEqual(keysOf(before));
  respec('components', {});
  await generate();
  if (step.keepsBytes) expect(withoutSpec(p)).toEqual(bytes);
  expect([
    keysOf(pods(p)),
    withoutSpec(p).filter(([name, text]) => (name + text).includes('tolerate')),
  ]).toEqual([keysOf(before), []]);
}

describe.skipIf(lacksTools || !tools.flux || !tools.helmfile)('from init to a withdrawal', () => {
  const repositories = Object.entries(SHARES).flatMap(([name, share]) =>
    fc
      .sample(REPOSITORIES[name], { seed: SEED, numRuns: Math.ceil(RUNS * share) })
      .map((each) => [name, JSON.stringify(each.shape), each]),
  );
  const steps = Object.keys(STEPS);
  it.each(
    repositories.map((each, index) => [steps[(index + SEED) % steps.length], ...each, 1 + (index % 4)]),
  )('through %s, with %s: %s', (step, _name, _shape, repository, nth) => live(repository, STEPS[step], nth));
});
