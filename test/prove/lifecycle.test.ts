// Takes seeded repositories from init to a withdrawal. flux build, kustomize, helm and helmfile judge each step.
// LIFECYCLE_RUNS and LIFECYCLE_SEED choose a larger or another set.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseDocument } from 'yaml';
import { init } from '../../src/commands/init.js';
import { audit, formatDiagnostic, generate, verify } from '../../src/index.js';
import { lacksTools } from '../sources/support.js';
import { enter } from '../support/library.js';
import { tools } from '../support/project.js';
import { REPOSITORIES } from './repositories.js';

const RUNS = Number(process.env.LIFECYCLE_RUNS ?? 8);
const seed = Number(process.env.LIFECYCLE_SEED ?? 1);
const SHARES = { flux: 0.5, kustomize: 0.25, helmfile: 0.25 };

/** For each cluster and pod, the keys that it tolerates. */
const keysOf = (clusters, more = []) =>
  clusters.map((pods) =>
    Object.fromEntries(
      Object.entries(pods).map(([name, list]) => [name, [...list.map(({ key }) => key), ...more].sort()]),
    ),
  );

const withoutGit = (p) =>
  Object.entries(p.snapshot()).filter(([name]) => !/^(?:\.git\/|tolerate\.yaml$)/.test(name));

async function live({ files, pods }) {
  const p = enter(files);
  p.exec('git', ['init', '-q']);
  const [bytes, before] = [withoutGit(p), pods(p)];
  const respec = (key, value) => {
    const spec = parseDocument(p.read('tolerate.yaml'));
    spec.set(key, value);
    p.write({ 'tolerate.yaml': String(spec) });
  };
  async function expectOnEveryPod(key) {
    const { findings } = await generate({ wire: true });
    expect(keysOf(pods(p)), findings.map(formatDiagnostic).join('\n')).toEqual(keysOf(before, [key]));
    expect((await verify({ strict: true })).findings.filter(({ severity }) => severity === 'error')).toEqual(
      [],
    );
    expect((await generate({ check: true })).upToDate).toBe(true);
  }

  await init({ toleration: ['first:NoSchedule'] });
  await expectOnEveryPod('first');
  expect((await audit()).uncovered).toEqual([]);

  respec('tolerations', ['second:NoSchedule']);
  const { workloads } = await verify();
  expect(workloads.filter(({ status }) => status === 'ok')).toEqual([]);
  await expectOnEveryPod('second');

  respec('tolerations', []);
  await generate();
  expect(keysOf(pods(p))).toEqual(keysOf(before));
  respec('components', {});
  await generate();
  expect(withoutGit(p)).toEqual(bytes);
}

describe.skipIf(lacksTools || !tools.flux || !tools.helmfile)('from init to a withdrawal', () => {
  const repositories = Object.entries(SHARES).flatMap(([name, share]) =>
    fc
      .sample(REPOSITORIES[name], { seed, numRuns: Math.ceil(RUNS * share) })
      .map((each) => [name, JSON.stringify(each.shape), each]),
  );
  it.each(repositories)('with %s: %s', (_name, _shape, repository) => live(repository));
});
