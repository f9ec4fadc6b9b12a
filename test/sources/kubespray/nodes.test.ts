import { expect, it } from 'vitest';
import { schedule } from '../../../src/commands/schedule.js';
import { formatTaint } from '../../../src/kube/toleration.js';
import { codesOf, failureOf } from '../../support/library.js';
import { deployment, stream } from '../../support/objects.js';
import { HOSTS, site } from './support.js';

function scheduleOn(files, pod = {}, nodes = 'site') {
  site(files, { 'app.yaml': stream(deployment('web', pod)) });
  return schedule({ nodes, manifests: 'app.yaml' });
}

const taintsByNode = ({ pools, nodes }) =>
  Object.fromEntries(
    pools.flatMap(({ name, taints }) =>
      nodes[name].map((node) => [
        node,
        taints.map((taint) => (typeof taint === 'string' ? taint : formatTaint(taint))),
      ]),
    ),
  );

it.each(['site', 'site/hosts.ini'])('makes nodes of the hosts of %s, as kubespray does', async (nodes) => {
  const files = {
    'hosts.ini': `
      [kube_control_plane]
      boss
      both
      open node_taints="['node-role.kubernetes.io/control-plane:NoSchedule-']"
      [etcd]
      store
      [calico_rr]
      mirror
      [infra]
      infra[1:2] pool=infra
      [kube_node]
      both
      card kube_override_hostname=Card-1
      [kube_node:children]
      infra
    `,
    'group_vars/all.yml': 'nvidia_accelerator_enabled: true\nnvidia_gpu_nodes: [card]',
    'group_vars/infra.yml': 'node_taints: ["dedicated={{ pool }}:NoSchedule"]',
  };
  expect(taintsByNode(await scheduleOn(files, {}, nodes))).toEqual({
    boss: ['node-role.kubernetes.io/control-plane:NoSchedule'],
    both: [],
    open: [],
    mirror: ['node-role.kubernetes.io/calico-rr:NoSchedule'],
    infra1: ['dedicated=infra:NoSchedule'],
    infra2: ['dedicated=infra:NoSchedule'],
    'card-1': ['nvidia.com/gpu:NoSchedule'],
  });
});

it.each([
  ['{fast: "true"}', { fast: 'true' }, true],
  ['{fast: true}', { fast: 'true' }, false],
  ['{fast: yes}', { fast: 'True' }, true],
  ['{name: "{{ inventory_hostname }}"}', { name: 'hand' }, true],
  ['{}', { 'kubernetes.io/hostname': 'boss' }, false],
  ['{}', { 'kubernetes.io/arch': 'arm64', 'kubernetes.io/os': 'linux' }, true],
])('with node_labels %s, a pod that selects %j runs: %s', async (labels, nodeSelector, runs) => {
  const files = { hosts: HOSTS, 'host_vars/hand.yml': `node_labels: ${labels}` };
  expect((await scheduleOn(files, { nodeSelector })).ok).toBe(runs);
});

it('warns of a variable whose shape makes kubespray ignore it', async () => {
  const report = await scheduleOn({ hosts: HOSTS, 'group_vars/all.yml': 'node_taints: a=b:NoSchedule' });
  expect([report.ok, codesOf(report)]).toEqual([true, ['wrong-type']]);
});

it.each([
  [{ 'group_vars/all.yml': 'a: 1' }, 'usage'],
  [{ hosts: HOSTS, 'group_vars/all.yml': 'node_taints: [{key: a}]' }, 'wrong-type'],
  [{ hosts: HOSTS, 'group_vars/all.yml': 'node_labels: "{{ a | b }}"' }, 'bad-inventory'],
])('refuses %j', async (files, code) => {
  expect(codesOf(await failureOf(scheduleOn(files)))).toEqual([code]);
});
