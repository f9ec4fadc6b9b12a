import { expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { KINDS, patternOf } from '../../src/kube/kinds.js';
import { EVERY, getAt, withAt } from '../../src/kube/path.js';
import { enter } from '../support/library.js';
import { exists, stream } from '../support/objects.js';
import { tools } from '../support/project.js';

// Some operators' defaults cover every taint of the other two effects.
const ours = exists('ours', 'PreferNoSchedule');
const concrete = (text) => patternOf(text).map((step) => (step === EVERY ? 0 : step));

/** The least object in which each pod of a row exists. */
function sampleOf({ group, kind, pods }, index) {
  let object = { apiVersion: group ? `${group}/v1` : 'v1', kind, metadata: { name: `sample-${index}` } };
  for (const { tolerations, when } of pods) {
    const path = concrete(tolerations);
    const item = path.slice(0, path.findLastIndex((step) => typeof step === 'number') + 1);
    for (const needed of [item, when ? concrete(when) : []]) {
      if (getAt(object, needed) === undefined)
        object = withAt(object, needed, needed.at(-1) === 'tolerations' ? [] : {});
    }
  }
  return object;
}

it.skipIf(!tools.kustomize)('patches every pod of every kind, and keeps its defaults', async () => {
  const p = enter({
    'all.yaml': stream(...KINDS.map(sampleOf)),
    'tolerate.yaml': {
      pools: { pool: { labels: { pool: 'ours' }, taints: ['ours:PreferNoSchedule'] } },
      components: { app: { manifests: ['all.yaml'], workloads: [{ match: { name: '*' }, runOn: 'pool' }] } },
    },
  });
  await generate();
  const built = new Map(p.build('generated/app').map((object) => [object.metadata.name, object]));
  for (const [index, { kind, pods }] of KINDS.entries()) {
    const at = (text) => getAt(built.get(`sample-${index}`), concrete(text));
    for (const { tolerations, nodeSelector, daemon, defaults = [] } of pods) {
      expect(at(tolerations), `${kind} ${tolerations}`).toEqual([...defaults, ours]);
      if (nodeSelector)
        expect(at(nodeSelector), `${kind} ${nodeSelector}`).toEqual(daemon ? undefined : { pool: 'ours' });
    }
  }
  expect((await verify()).ok).toBe(true);
});

it('has docs/kinds.md printed from the table', async () => {
  const rows = KINDS.map(({ group, kind, pods }) => {
    const lines = pods.map(({ tolerations, when, nodeSelector, daemon, defaults }) => {
      const notes = [
        when && `when \`${when}\``,
        daemon && 'daemon',
        defaults && 'defaults',
        !nodeSelector && 'no selector',
      ];
      return `\`${tolerations}\`${notes.some(Boolean) ? ` (${notes.filter(Boolean).join(', ')})` : ''}`;
    });
    return `| ${group || 'core'} | ${kind} | ${lines.join('<br>')} |`;
  });
  await expect(`# Kinds

The objects that tolerate treats as workloads, and where each takes its tolerations. The items of a \`List\` count
too. Add a kind of your own with [\`kinds\`](spec.md#kinds).

## Caveats

| Kind | What to know |
|---|---|
| Any with \`when\` | Pods behind a \`when\` path are reached only where that part exists, since making it could switch a component on. |
| KubeVirt | It drops its control-plane affinity once \`spec.infra.nodePlacement\` exists. |
| Knative Service | The cluster needs the feature flag \`kubernetes.podspec-tolerations\`. |
| OpenTelemetryCollector | In \`mode: sidecar\` it refuses tolerations. Give it a rule with \`skip: true\`. |
| Zalando's postgresql | Its list replaces the one in the operator's configuration. Repeat those entries in the spec. |

## The table

| Note | Meaning |
|---|---|
| when | The pod exists only where this path does. |
| daemon | One pod on each node: \`runOn\` treats it as a DaemonSet. |
| defaults | The operator drops its built-in list once it is given one, so tolerate writes that list first. |
| no selector | \`runOn\` adds the tolerations, and warns that it cannot keep the pod on the pool. |

<!-- Printed from src/kube by: npx vitest run test/kube/tables.test.ts --update -->

| Group | Kind | Paths |
|---|---|---|
${rows.join('\n')}
`).toMatchFileSnapshot('../../docs/kinds.md');
});
