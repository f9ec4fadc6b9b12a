import { chmodSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { explain, generate } from '../../../src/index.js';
import { codesOf, failureOf } from '../../support/library.js';
import { explainSite, HOSTS, keysOf, setTo, site, VARIABLE } from './support.js';

const messagesOf = ({ findings, diagnostics }, code) =>
  (findings ?? diagnostics).filter((each) => each.code === code).map(({ message }) => message);

describe('a hosts file', () => {
  const vars = { 'group_vars/all.yml': setTo('all'), 'host_vars/boss.yml': setTo('boss') };

  it.each(['site', 'site/hosts.ini', 'site/group_vars'])('counts when %s is named', async (spec) => {
    expect(keysOf(await explainSite({ 'hosts.ini': HOSTS, ...vars }, spec))).toEqual(['boss']);
  });

  it('gives the same files, however the inventory is named', async () => {
    site({ 'hosts.ini': HOSTS, ...vars });
    await generate({ spec: 'site' });
    for (const spec of ['site/hosts.ini', 'site/group_vars'])
      expect((await generate({ spec })).upToDate).toBe(true);
  });

  it.each([
    ['hosts', `\uFEFF${HOSTS.replaceAll('\n', '\r\n')}`],
    ['prod.ini', '; ours\n  [kube_control_plane]  # first\n\tboss:2222  ip=10.0.0.1 # old\n'],
    ['hosts.yaml', 'kube_control_plane:\n  hosts: boss\n'],
    ['prod.json', '{"all": {"children": {"kube_control_plane": {"hosts": {"boss": null}}}}}'],
    ['old/hosts', '[kube-master]\nboss\n'],
  ])('may be %s', async (name, text) => {
    expect(keysOf(await explainSite({ [name]: text, ...vars }))).toEqual(['boss']);
  });

  it('is the only one read when it is named', async () => {
    const files = { 'a.ini': '[kube_control_plane]\nother', 'b.ini': HOSTS, ...vars };
    expect(keysOf(await explainSite(files, 'site/b.ini'))).toEqual(['boss']);
    expect(keysOf(await explain({ spec: 'site' }))).toEqual(['all']);
  });

  it('gets a warning if it has hosts and no control plane', async () => {
    const result = await explainSite({ hosts: '[kube_controlplane]\nboss', ...vars });
    expect(codesOf(result)).toEqual(['unused-variable', 'unused-variable', 'not-checked']);
  });

  it('is refused with too many groups', async () => {
    const hosts = Array.from({ length: 2001 }, (_, index) => `[g${index}]`).join('\n');
    expect((await failureOf(explainSite({ hosts }))).message).toContain('limit of 2000 groups');
  });

  it('is told from the other files beside it', async () => {
    const others = {
      Makefile: 'all:\n\techo kube_node\n',
      'cloud.conf': '[Global]\nregion = one\n',
      'play.yml': '- hosts: kube_control_plane\n',
      'values.yaml': 'ingress:\n  hosts: [a]\n',
      'hosts.ini.bak': '[kube_control_plane]\nother',
    };
    const result = await explainSite({ 'hosts.ini': HOSTS, ...vars, ...others });
    expect([keysOf(result), codesOf(result)]).toEqual([['boss'], ['not-checked']]);
  });

  it.each([
    ['hosts.ini', '[kube_node]\nnode[1:x]', 'bad-inventory', '2:1: error: [1:x] is not a range'],
    ['hosts.ini', '[kube_node]\nnode[1:999][1:999]', 'too-large', 'limit of 100000 hosts'],
    ['hosts.ini', '[kube_node]\nnode a="b', 'bad-inventory', 'a quote is not closed'],
    ['hosts.ini', '[kube_node]\nnode a=[1, 2]', 'bad-inventory', '"2]" does not set a variable'],
    ['hosts.ini', '[kube node]', 'bad-inventory', 'is not a section'],
    ['hosts.ini', '[kube_node]\n[kube_nod:vars]', 'bad-inventory', 'did you mean "kube_node"?'],
    ['hosts.ini', '[a:children]\nb\n[b:children]\na', 'bad-inventory', 'a child of itself'],
    ['hosts.ini', '[all:vars]\nansible_group_priority=high', 'bad-inventory', 'is not a number'],
    ['hosts.ini', `[all:vars]\n${VARIABLE}=[{key: a}]`, 'wrong-type', '2:1: error: Ansible reads'],
    ['hosts.yml', 'kube_node:\n  hosts: [a]', 'bad-inventory', 'kube_node.hosts must be a mapping'],
    ['group_vars/all.yml', `${VARIABLE}=[]`, 'wrong-type', 'must be a mapping'],
  ])('refuses %s with %j', async (name, text, code, message) => {
    const failure = await failureOf(explainSite({ [name]: text }));
    expect(codesOf(failure)).toEqual([code]);
    expect(failure.message).toContain(message);
  });

  it.each([
    ['hosts.sh', '#!/bin/sh\ntouch ran\n'],
    ['cloud.aws_ec2.yml', 'plugin: amazon.aws.aws_ec2\n'],
    ['more.yml', 'plugin: constructed\ncompose:\n  dns_extra_tolerations: []\n'],
    ['hosts.toml', '[kube_control_plane.hosts.boss]\n'],
    ['hosts.yml', '$ANSIBLE_VAULT;1.1;AES256\n00\n'],
  ])('is never run, and not guessed at, if it is %s', async (name, text) => {
    const p = site({ [name]: text, ...vars });
    chmodSync(`site/${name}`, 0o755);
    for (const spec of ['site', `site/${name}`]) {
      const failure = await failureOf(generate({ spec }));
      expect(codesOf(failure)).toEqual(['dynamic-inventory']);
      expect(failure.message).toContain(
        `ansible-inventory -i site/${name} --host HOST | tolerate generate -`,
      );
    }
    expect(codesOf(await explain({ spec: 'site/group_vars' }))).toContain('dynamic-inventory');
    expect([p.exists('ran'), p.exists('site/ran')]).toEqual([false, false]);
  });
});

it.each([
  ['a later name', '', {}, 'b'],
  ['a higher priority', '[a:vars]\nansible_group_priority=2', {}, 'a'],
  ['no priority in group_vars', '', { 'group_vars/a.yml': `${setTo('a')}ansible_group_priority: 2` }, 'b'],
  ['a deeper group', '[top:children]\na\n[b:vars]\nansible_group_priority=9', {}, 'a'],
  ['group_vars over the hosts file', `[z]\nboss\n[z:vars]\n${VARIABLE}=[{'key': 'z'}]`, {}, 'b'],
  ["the host's own line", `[a]\nboss ${VARIABLE}="[{'key': 'own'}]"`, {}, 'own'],
  ['k8s_cluster, even undeclared,', '', { 'group_vars/k8s_cluster.yml': setTo('cluster') }, 'cluster'],
])('lets %s win', async (_, more, files, winner) => {
  const hosts = `${HOSTS}[a]\nboss\n[b]\nboss\n${more}`;
  const vars = { 'group_vars/a.yml': setTo('a'), 'group_vars/b.yml': setTo('b'), ...files };
  expect(keysOf(await explainSite({ hosts, ...vars }))).toEqual([winner]);
});

describe('a value that does not count', () => {
  it('is named where the layout is only assumed, unless it is the same', async () => {
    const result = await explainSite({
      'group_vars/k8s_cluster.yml': setTo('ours'),
      'group_vars/kube_node.yml': setTo('other'),
      'group_vars/zone.yml': setTo('ours'),
      'host_vars/boss.yml': setTo('other'),
    });
    expect(keysOf(result)).toEqual(['ours']);
    expect(messagesOf(result, 'unused-variable')).toEqual([
      expect.stringContaining('of group "kube_node" was passed over'),
      expect.stringContaining('of host "boss" was passed over'),
    ]);
  });

  it('is named where the first host has none, even if that leaves nothing to generate', async () => {
    const failure = await failureOf(explainSite({ hosts: HOSTS, 'group_vars/kube_node.yml': setTo('a') }));
    expect(messagesOf(failure, 'unused-variable')).toEqual([expect.stringContaining('add-ons on boss')]);
  });

  it.each(['cilium_operator_toleration', 'cilium-operator-tolerations', 'cilium_extra_value'])(
    'is hinted at if it is spelt %s',
    async (name) => {
      const result = await explainSite({
        'group_vars/all.yml': `cilium_operator_tolerations: []\n${name}: []`,
      });
      expect(messagesOf(result, 'misspelt-variable')).toEqual([expect.stringContaining(name)]);
      const withDefault = explainSite({ 'group_vars/all.yml': `kube_network_plugin: cilium\n${name}: []` });
      await expect(withDefault).rejects.toThrow('"operator: Exists", would be written');
    },
  );

  it('is named if cilium_extra_values replaces it', async () => {
    const extra = 'cilium_extra_values: {a: "{{ b | c }}", operator: {tolerations: [{key: extra}]}}';
    const result = await explainSite({ 'group_vars/all.yml': setTo('own') + extra });
    expect(keysOf(result)).toEqual(['extra']);
    expect(codesOf(result)).toContain('unused-variable');
  });
});

it("reads a group's folder alone when that is named", async () => {
  const files = { 'group_vars/zone/all.yml': setTo('a'), 'group_vars/zone/net.yml': setTo('b') };
  expect(keysOf(await explainSite(files, 'site/group_vars/zone'))).toEqual(['b']);
});

describe('Jinja', () => {
  const shared = 'one: [{key: a}]\ntwo: {list: "{{ one }}", entry: {key: b}}\nword: c\n';
  const explainAs = (value, more = '') =>
    explainSite({ 'group_vars/all.yml': `${VARIABLE}: ${value}\n${shared}${more}` });

  it.each([
    ['"{{one}}"', ['a']],
    [`>\n  {{ two['list']\n  + ([two.entry] + [{'key': 'd', "value": word}]) }}`, ['a', 'b', 'd']],
    ['["{{ two.entry }}", {key: "{{ word }}-{{ word }}"}]', ['b', 'c-c']],
  ])('is followed in %j', async (value, keys) => {
    expect(keysOf(await explainAs(value))).toEqual(keys);
  });

  it('keeps a number a number, and makes no component of a shared list', async () => {
    const more = 'wait: 30\nmy_tolerations: [{key: a, effect: NoExecute, tolerationSeconds: "{{ wait }}"}]';
    const { workloads } = await explainAs('"{{ my_tolerations }}"', more);
    expect(workloads.map(({ tolerations }) => tolerations)).toEqual([
      [{ key: 'a', effect: 'NoExecute', tolerationSeconds: 30 }],
    ]);
  });

  const doubling = Array.from({ length: 40 }, (_, n) => `v${n}: "{{ v${n + 1} + v${n + 1} }}"\n`).join('');

  it.each([
    ['"{{ onee }}"', '', 'bad-inventory', 'did you mean "one"?'],
    ['"{{ back }}"', `back: ["{{ ${VARIABLE} }}"]`, 'bad-inventory', `${VARIABLE} > back > ${VARIABLE}`],
    ['"{{ one + word }}"', '', 'wrong-type', 'joins word'],
    ['"{{ one if word else [] }}"', '', 'bad-inventory', 'holds Jinja'],
    ['"{% if word %}{{ one }}{% endif %}"', '', 'bad-inventory', 'holds Jinja'],
    ['"{{ secret }}"', 'secret: !vault |\n  00', 'bad-inventory', 'holds a !vault value'],
    ['[]', 'cilium_extra_values: "{{ two | combine({}) }}"', 'bad-inventory', 'cilium_extra_values holds'],
    ['"{{ one + bad }}"', 'bad:\n  - {key: a, efect: b}', 'unknown-key', 'all.yml:6:14'],
    [
      '"{{ v0 }}"',
      `${doubling}v40: []`,
      'too-large',
      'refers to other variables too deeply or too often to be evaluated',
    ],
  ])('is refused in %s', async (value, more, code, message) => {
    const failure = await failureOf(explainAs(value, more));
    expect(codesOf(failure)).toEqual([code]);
    expect(failure.message).toContain(message);
  });
});
