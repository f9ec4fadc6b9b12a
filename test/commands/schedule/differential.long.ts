import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { taintProblems, tolerationProblems } from '../../../src/kube/validation.js';
import {
  hasControlPlane,
  isDecided,
  PODS,
  startControlPlane,
  tryOnEachNode,
} from '../../support/control-plane.js';
import { SEED } from '../../support/seeds.js';
import { daemonSpec, generateNodes, podSpec, roughTaint, roughToleration, sample } from './generators.js';
import { daemonSet, node, pod, scheduleOn } from './support.js';

const DAEMON_SETS = '/apis/apps/v1/namespaces/default/daemonsets';

const byName = (workloads, nodesOf) =>
  Object.fromEntries(workloads.map(({ metadata: { name } }) => [name, nodesOf(name)]));

/** Agreement says little unless both verdicts are common. */
function expectBothVerdicts(positive, total) {
  expect(positive / total).toBeGreaterThan(0.15);
  expect(positive / total).toBeLessThan(0.85);
}

describe.skipIf(!hasControlPlane)('against a real control plane', () => {
  const nodes = generateNodes(24, SEED);
  let cluster;
  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.run(nodes);
  });
  afterAll(() => cluster?.stop());

  const boundNodes = (pods) => pods.flatMap(({ spec }) => spec.nodeName ?? []).sort();

  it('agrees with the scheduler on 720 pairs of pod and node', async () => {
    const pods = sample(podSpec, 30, SEED).map((spec, index) => pod(`p${index}`, spec));
    const fitting = await tryOnEachNode(cluster, pods, nodes);
    const real = byName(pods, (name) =>
      fitting(name)
        .map(({ metadata }) => metadata.name)
        .sort(),
    );

    expectBothVerdicts(Object.values(real).flat().length, pods.length * nodes.length);
    expect(byName(pods, scheduleOn(nodes, pods).nodesOf)).toEqual(real);
    // A pod by itself tells fewer nodes apart, so that larger groups are put to the test.
    for (const alone of pods.slice(0, 6))
      expect(scheduleOn(nodes, [alone]).nodesOf(alone.metadata.name)).toEqual(real[alone.metadata.name]);
  });

  it('agrees with the DaemonSet controller on 480 pairs', async () => {
    const sets = sample(daemonSpec, 20, SEED + 1).map((spec, index) => daemonSet(`d${index}`, spec));
    await Promise.all(sets.map((set) => cluster.create(DAEMON_SETS, set)));
    const made = await cluster.until('the DaemonSets', async () => {
      const states = (await cluster.list(DAEMON_SETS)).map(({ status }) => status);
      const wanted = states.reduce((sum, state) => sum + state.desiredNumberScheduled, 0);
      const pods = await cluster.list(`${PODS}?labelSelector=app`);
      return (
        states.every((state) => state.observedGeneration) &&
        pods.length === wanted &&
        pods.every(isDecided) &&
        pods
      );
    });

    expectBothVerdicts(made.length, sets.length * nodes.length);
    expect(byName(sets, scheduleOn(nodes, sets).nodesOf)).toEqual(
      byName(sets, (name) => boundNodes(made.filter(({ metadata }) => metadata.labels.app === name))),
    );
  });

  it.each([
    ['tolerations', roughToleration, tolerationProblems, (each) => [PODS, pod('x', { tolerations: [each] })]],
    ['taints', roughTaint, taintProblems, (each) => ['/api/v1/nodes', node('x', {}, { taints: [each] })]],
  ])('accepts the same %s as the API server', async (_, arbitrary, problemsOf, asRequest) => {
    const entries = sample(arbitrary, 400, SEED);
    const accepted = await Promise.all(entries.map((entry) => cluster.accepts(...asRequest(entry))));
    expectBothVerdicts(accepted.filter(Boolean).length, entries.length);
    expect(entries.filter((entry, index) => accepted[index] !== (problemsOf(entry).length === 0))).toEqual(
      [],
    );
  });
});
