import { expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { generate, verify } from '../../src/index.js';
import { crdOf, custom, PLACED, store } from '../support/custom-resources.js';
import { codesOf, enter } from '../support/library.js';
import { deployment, stream, workload } from '../support/objects.js';

const pod = workload('Pod', 'task');
const configMap = (text) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'task' },
  data: { text },
});
const rbac = (kind, fields) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind,
  metadata: { name: 'maker', namespace: 'jobs' },
  ...fields,
});
const role = (rule) =>
  rbac('Role', { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['create'], ...rule }] });

function enterWith(objects) {
  const app = { manifests: 'app.yaml', emit: 'in-place' };
  enter({
    'app.yaml': stream(deployment('web'), ...objects),
    'tolerate.yaml': { tolerations: ['ours:NoSchedule'], components: { app } },
  });
}

it.each([
  ['a Pod in a ConfigMap', [configMap(stream(pod))], ['pod-in-text']],
  ['a pod spec as JSON', [configMap(JSON.stringify(pod.spec))], ['pod-in-text']],
  [
    "a pod spec in a workload's arguments",
    [deployment('maker', { containers: [{ name: 'main', args: [JSON.stringify(pod)] }] })],
    ['pod-in-text'],
  ],
  ['text that only speaks of containers', [configMap('containers: 3\nimage: none')], []],
  ['a role that creates pods', [role()], ['may-create-pods']],
  [
    'a role that may do all with jobs',
    [role({ apiGroups: ['batch'], resources: ['*'], verbs: ['*'] })],
    ['may-create-pods'],
  ],
  [
    'an account that is an admin',
    [
      rbac('RoleBinding', {
        roleRef: { kind: 'ClusterRole', name: 'admin' },
        subjects: [{ kind: 'ServiceAccount' }],
      }),
    ],
    ['may-create-pods'],
  ],
  ['a role that only runs commands in pods', [role({ resources: ['pods/exec'] })], []],
  ['a role that a pod spec explains', [role(), configMap(stream(pod))], ['pod-in-text']],
  ['a role that a known resource explains', [role(), custom('dragonflydb.io/v1alpha1', 'Dragonfly', {})], []],
  ['a role that a CRD explains', [role(), crdOf(PLACED)], ['kinds-not-known']],
  ['a resource whose CRD takes no tolerations', [crdOf({}), store({})], []],
  ['a common kind that makes no pods', [custom('monitoring.coreos.com/v1', 'ServiceMonitor', {})], []],
  [
    'the items of a List',
    [{ apiVersion: 'v1', kind: 'List', items: [role(), store({})] }],
    ['kinds-not-known', 'may-create-pods'],
  ],
])('%s: generate and verify say the same', async (_, objects, codes) => {
  enterWith(objects);
  expect(codesOf(await generate())).toEqual(codes);
  expect(codesOf(await verify())).toEqual(codes);
});

it('names all the kinds of which nothing is known in one line', async () => {
  enterWith([store({}), store({}, 'two'), custom('example.org/v1', 'Queue', {})]);
  expect((await generate()).findings.map(({ message }) => message.split(': ')[1])).toEqual([
    'Store (db.example.com), Queue (example.org)',
  ]);
});

it('shows the pods entry to add', async () => {
  const { findings } = await inject({
    toleration: ['ours:NoSchedule'],
    text: stream(deployment('web'), role()),
  });
  expect(findings[0].fix).toMatch(/pods: \{namespaces: \[jobs\], labels: \{\}\}$/);
});
