import { expect, it } from 'vitest';
import { explain, generate, verify } from '../../../src/index.js';
import { codesOf, enter, failureOf } from '../../support/library.js';

const VALUES = 'generated/cilium/values.yaml';
const setTo = (key) => `cilium_operator_tolerations: [{key: ${key}}]\n`;
const inventory = (files) =>
  enter(Object.fromEntries(Object.entries(files).map(([name, text]) => [`site/group_vars/${name}`, text])));

it.each([
  'kube_network_plugin: cilium',
  'cilium_mtu: 1400',
  'kube_network_plugin: calico\ncilium_deploy_additionally: 1',
])('gives the operator Exists when all it reads is %s', async (text) => {
  const p = inventory({ 'all.yml': text });
  expect(codesOf(await generate({ spec: 'site/group_vars/all.yml' }))).toContain(
    'default-tolerates-everything',
  );
  expect(p.read(VALUES)).toMatch(/^(#.*\n)+operator:\n {2}tolerations:\n {4}- operator: Exists\n$/);
});

it.each([
  ['[{key: a, value: yes, effect: NoSchedule}]', [{ key: 'a', value: 'yes', effect: 'NoSchedule' }]],
  ['[]', []],
  ['', []],
])('gives the operator exactly "%s"', async (list, tolerations) => {
  const p = inventory({ 'all.yml': `kube_network_plugin: cilium\ncilium_operator_tolerations: ${list}` });
  await generate({ spec: 'site' });
  expect(p.yaml(VALUES)).toEqual({ operator: { tolerations } });
});

it.each([
  ['all.yml', 'etcd.yml'],
  ['k8s_cluster/a.yml', 'k8s_cluster/b'],
  ['k8s_cluster.yml', 'kube_control_plane.yml'],
  ['k8s_cluster/a/z.yml', 'k8s_cluster/a.yml'],
  ['all.yml', 'all/vars.yml'],
  ['zone.yml.bak', 'all.yml'],
])('lets %s lose to %s, as Ansible does', async (loser, winner) => {
  inventory({ [loser]: setTo('loser'), [winner]: setTo('winner') });
  expect((await explain({ spec: 'site' })).workloads[0].tolerations).toEqual([{ key: 'winner' }]);
});

it('passes over Jinja, vaults and duplicates in other variables', async () => {
  inventory({
    'all/main.yml': `a: "{{ b }}"\na: 2\nsecret: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\n${setTo('ours')}`,
    'all/vault.yml': '$ANSIBLE_VAULT;1.1;AES256\n00\n',
  });
  expect((await explain({ spec: 'site' })).workloads[0].tolerations).toEqual([{ key: 'ours' }]);
});

it.each([
  [
    'cilium_operator_tolerations: "{{ shared | list }}"',
    '1:30: error: cilium_operator_tolerations holds Jinja',
  ],
  ['dns_extra_tolerations:\n  - key: {{ a }}', '2:10: error: dns_extra_tolerations holds Jinja'],
  ['dns_extra_tolerations: !vault |\n  00', 'dns_extra_tolerations holds a !vault value'],
  ['dns_extra_tolerations:\n  - a=b:', '2:5: error: the effect is missing'],
  ['dns_extra_tolerations: [{key: a, efect: }]', 'did you mean "effect"?'],
  [setTo('a') + setTo('b'), '2:1: error: duplicate key'],
  ['kube_network_plugin: calico\ncilium_mtu: 1400', 'kube_network_plugin is "calico", not cilium'],
  ['# cilium_mtu: 1400', 'nothing says that cilium is in use'],
])('refuses %j', async (text, message) => {
  const p = inventory({ 'all.yml': text });
  expect((await failureOf(generate({ spec: 'site' }))).message).toContain(message);
  expect(p.exists('generated')).toBe(false);
});

it('gives an unknown variable a top-level list, its extras last, and a warning', async () => {
  const p = inventory({ 'all.yml': 'my_app_extra_tolerations: [{key: b}]\nmy_app_tolerations: [{key: a}]' });
  expect(codesOf(await generate({ spec: 'site' }))).toContain('unknown-variable');
  expect(p.yaml('generated/my-app/values.yaml')).toEqual({ tolerations: [{ key: 'a' }, { key: 'b' }] });
});

it('verifies that the files are up to date, and says that no pod was checked', async () => {
  const p = inventory({ 'all.yml': setTo('a') });
  await generate({ spec: 'site' });
  expect(await verify({ spec: 'site' })).toMatchObject({ ok: true, workloads: [{ status: 'written' }] });
  p.write({ 'site/group_vars/all.yml': setTo('b') });
  expect((await verify({ spec: 'site' })).ok).toBe(false);
});
