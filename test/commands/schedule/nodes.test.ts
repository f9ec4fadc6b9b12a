import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { dedent, project } from '../../support/project.js';
import { affinity, deployment, expression, list, node, pod, scheduleIn, scheduleOn } from './support.js';

const selecting = (name, nodeSelector) => pod(name, { nodeSelector });
const ARCH = 'kubernetes.io/arch';

describe('real nodes', () => {
  const host = (name, labels, spec) => node(name, { 'kubernetes.io/hostname': name, ...labels }, spec);
  const gke = { 'cloud.google.com/gke-nodepool': 'apps' };
  const nodes = [
    host('apps-10', gke),
    host('apps-2', gke),
    host('apps-3', { ...gke, [ARCH]: 'arm64' }),
    host('apps-4', gke, { unschedulable: true }),
    host('cp', { 'node-role.kubernetes.io/worker': '', 'node-role.kubernetes.io/control-plane': '' }),
    host('gpu-1', {}, { taints: [{ key: 'nvidia.com/gpu', value: 'present', effect: 'NoSchedule' }] }),
    host('plain', {}),
  ];

  it('are named for their pool, role or taint, in whatever order they come', () => {
    const groups = {
      apps: ['apps-2', 'apps-3', 'apps-10'],
      'apps/cordoned': ['apps-4'],
      'control-plane': ['cp'],
      default: ['plain'],
      gpu: ['gpu-1'],
    };
    for (const order of [nodes, nodes.toReversed()])
      expect(Object.entries(scheduleOn(order, [pod('web')]).nodes)).toEqual(Object.entries(groups));
  });

  it('are split only as far as a workload tells them apart', () => {
    const pods = [
      selecting('arm', { [ARCH]: 'arm64' }),
      selecting('one', { 'kubernetes.io/hostname': 'apps-2' }),
    ];
    expect(scheduleOn([...nodes, host('apps-11', gke)], pods).nodes).toMatchObject({
      apps: ['apps-10', 'apps-11'],
      'apps/apps-2': ['apps-2'],
      'apps/arm64': ['apps-3'],
    });
  });

  it("take the name of the spec's pool that they match, and keep their own taints", () => {
    const folder = project({
      'tolerate.yaml': {
        pools: { arm: { labels: { [ARCH]: 'arm64' }, taints: ['arm:NoSchedule'] } },
        components: { web: { manifests: ['web.yaml'], tolerations: [] } },
      },
      'web.yaml': deployment('web'),
      'nodes.yaml': list(nodes.slice(1, 3)),
    });
    expect(scheduleIn(folder, '--nodes', 'nodes.yaml').poolsOf('web')).toEqual(['apps', 'arm']);
  });

  const printed = nodes.map((each) => ({
    ...each,
    status: { capacity: { pods: '110' }, conditions: [{ type: 'Ready' }] },
  }));
  const asKubectl = (value) => stringify(value, { indentSeq: false, aliasDuplicateObjects: false });
  it.each([
    ['YAML with status', asKubectl(list(printed))],
    ['CRLF and a BOM', `\uFEFF${asKubectl(list(printed)).replaceAll('\n', '\r\n')}`],
    ['a stream', `---\n${printed.map(asKubectl).join('---\n')}---\n`],
    ['JSON', JSON.stringify(list(printed), null, 4)],
    [
      'a NodeList',
      JSON.stringify({ kind: 'NodeList', items: nodes.map(({ metadata, spec }) => ({ metadata, spec })) }),
    ],
  ])('are read from %s', (_, text) => {
    expect(scheduleOn(text, [pod('web')]).nodesOf('web')).toEqual([
      'apps-10',
      'apps-2',
      'apps-3',
      'cp',
      'plain',
    ]);
  });

  it('keep unquoted labels as typed, and anchors that stand in status', () => {
    const text =
      'kind: Node\nstatus:\n  info: &labels {version: 1.10, spot: true}\nmetadata: {name: a, labels: *labels}\n';
    expect(scheduleOn(text, [selecting('web', { version: '1.10', spot: 'true' })]).nodesOf('web')).toEqual([
      'a',
    ]);
  });

  it('may come from several files, and either input from a pipe', () => {
    const folder = project({ 'a.yaml': node('a'), 'web.yaml': pod('web') });
    const run = (input, ...args) =>
      JSON.parse(
        folder.run(['schedule', '--format=json', '--nodes', 'a.yaml', ...args], { input: stringify(input) })
          .stdout,
      );
    expect(run(node('b'), '--nodes', '-', '--manifests', 'web.yaml').nodes).toEqual({ default: ['a', 'b'] });
    expect(run(pod('db'), '--manifests', 'web.yaml', '--manifests', '-').workloads).toMatchObject([
      { name: 'web' },
      { name: 'db' },
    ]);
  });
});

describe('described pools', () => {
  it('are assumed to have the labels of any node, but no others', () => {
    const folder = project({
      'tolerate.yaml': { pools: { general: {}, arm: { labels: { [ARCH]: 'arm64' } } } },
      'apps.yaml': list([
        selecting('linux', { 'kubernetes.io/os': 'linux' }),
        selecting('arm', { [ARCH]: 'arm64' }),
        selecting('ssd', { disk: 'ssd' }),
      ]),
    });
    const report = scheduleIn(folder, '--manifests', 'apps.yaml');
    expect(['linux', 'arm', 'ssd'].map(report.poolsOf)).toEqual([['general', 'arm'], ['arm'], []]);
    expect(report.on('linux').general.assumptions).toEqual(['kubernetes.io/os=linux']);
    expect(report.messages('label-assumed')).toEqual([
      expect.stringContaining('Pod linux: needs kubernetes.io/os=linux'),
    ]);
  });

  it('of Karpenter fit a pod if one node that they may launch does', () => {
    const cpu = 'karpenter.k8s.aws/instance-cpu';
    const text = `
      apiVersion: karpenter.sh/v1
      kind: NodePool
      metadata: {name: flex}
      spec:
        template:
          metadata:
            labels: {team: shop}
          spec:
            startupTaints: [{key: example.com/booting, effect: NoExecute}]
            requirements:
              - {key: ${ARCH}, operator: In, values: [amd64, arm64]}
              - {key: ${cpu}, operator: Lte, values: [8]}
              - {key: example.com/tenant, operator: Exists}
      ---
      {apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}}
    `;
    const fitting = [
      selecting('arm', { [ARCH]: 'arm64', team: 'shop', 'karpenter.sh/nodepool': 'flex' }),
      selecting('tenant', { 'example.com/tenant': 'x', 'karpenter.sh/capacity-type': 'spot' }),
      pod('eight', affinity(expression(cpu, 'Gt', '7'))),
      pod('early', { tolerations: [{ key: 'example.com/booting', operator: 'Exists' }] }),
    ];
    const others = [
      selecting('s390x', { [ARCH]: 's390x' }),
      pod('nine', affinity(expression(cpu, 'Gt', '8'))),
      pod('torn', { nodeSelector: { [ARCH]: 'arm64' }, ...affinity(expression(ARCH, 'In', 'amd64')) }),
    ];
    const report = scheduleOn(text, [...fitting, ...others]);
    expect(report.workloads.filter(({ pools }) => pools.flex.fits).map(({ name }) => name)).toEqual([
      'arm',
      'tenant',
      'eight',
      'early',
    ]);
    expect(report.messages('matches-nothing')).toEqual([]);
    expect(report.messages('not-an-object')).toEqual([
      expect.stringContaining('EC2NodeClass.karpenter.k8s.aws'),
    ]);
  });

  it('of eksctl take each of its spellings of a taint', () => {
    const text = `
      apiVersion: eksctl.io/v1alpha5
      kind: ClusterConfig
      metadata: {name: shop}
      nodeGroups:
        - name: mapped
          taints: {a: "x:NoSchedule", b: ":NoExecute", c: PreferNoSchedule}
      managedNodeGroups:
        - name: listed
          taints: [{key: d, value: true, effect: NoSchedule}]
        - {name: spot, spot: true, instanceTypes: [m5.large, m6i.large]}
        - {name: windows, amiFamily: WindowsServer2022CoreContainer}
    `;
    const report = scheduleOn(text, [
      selecting('spot', {
        'eks.amazonaws.com/capacityType': 'SPOT',
        'node.kubernetes.io/instance-type': 'm6i.large',
      }),
      selecting('windows', { 'kubernetes.io/os': 'windows' }),
    ]);
    expect(report.pools.flatMap(({ taints }) => taints)).toEqual([
      { key: 'a', value: 'x', effect: 'NoSchedule' },
      { key: 'b', effect: 'NoExecute' },
      { key: 'c', effect: 'PreferNoSchedule' },
      { key: 'd', value: 'true', effect: 'NoSchedule' },
    ]);
    expect(['spot', 'windows'].map(report.poolsOf)).toEqual([['spot'], ['windows']]);
  });
});

describe('bad input', () => {
  const good = { 'nodes.yaml': node('a'), 'apps.yaml': pod('web') };
  const both = ['--nodes', 'nodes.yaml', '--manifests', 'apps.yaml'];
  function errors(files, args = both) {
    const { status, stdout, stderr } = project({ ...good, ...files }).run(['schedule', ...args]);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    return stderr;
  }

  it('is reported all at once, with place, cause and fix', () => {
    const nodes = `
      kind: Node
      status:
        phase: Running
      metadata: {name: a}
      spec:
        taints:
          - {key: dedicated, value: infra}
          - {key: spot, effect: NoSchedul}
    `;
    expect(errors({ 'nodes.yaml': nodes }, [...both, '--taint', 'default=gpu=true'])).toBe(
      dedent(`
        error: --taint default=gpu=true: the effect of the taint "gpu" is missing
          fix: add one of NoSchedule, PreferNoSchedule, NoExecute, as in gpu=true:NoSchedule
        nodes.yaml:7:7: error: the effect of the taint "dedicated" is missing
          fix: add one of NoSchedule, PreferNoSchedule, NoExecute, as in dedicated=infra:NoSchedule
        nodes.yaml:8:27: error: "NoSchedul" is not a valid effect
          fix: did you mean "NoSchedule"? Choose from: NoSchedule, PreferNoSchedule, NoExecute
      `),
    );
  });

  const NO_NODES = 'nodes.yaml:1:1: error: there are no nodes or node pools here';
  it.each([
    ['an empty file', { 'nodes.yaml': '' }, both, NO_NODES],
    ['an empty List', { 'nodes.yaml': list([]) }, both, NO_NODES],
    ["kubectl's table", { 'nodes.yaml': 'NAME   STATUS\na      Ready\n' }, both, NO_NODES],
    ['other objects', { 'nodes.yaml': pod('web') }, both, `${NO_NODES}, only: Pod`],
    [
      'a slip in the kind of one node',
      { 'nodes.yaml': list([node('a'), { ...node('b'), kind: 'node' }]) },
      both,
      '"node" is not a kind of node',
    ],
    [
      'one node without a kind',
      { 'nodes.yaml': list([node('a'), { metadata: { name: 'b' } }]) },
      both,
      'this object has no kind',
    ],
    [
      'a glob that the shell expanded',
      { 'db.yaml': pod('db') },
      [...both, 'db.yaml'],
      'db.yaml was read as the spec',
    ],
    ['a nameless node', { 'nodes.yaml': 'kind: Node\n' }, both, 'this node has no name'],
    [
      'two nodes of one name',
      { 'nodes.yaml': list([node('a'), node('a', { x: 'y' })]) },
      both,
      'node "a" is also at nodes.yaml:4:5',
    ],
    [
      'taints that are no list',
      { 'nodes.yaml': node('a', {}, { taints: 'x' }) },
      both,
      'spec.taints must be a list',
    ],
    [
      'tolerations that are no list',
      { 'apps.yaml': pod('web', { tolerations: 'x' }) },
      both,
      'apps.yaml:1:1: error: Pod web',
    ],
    [
      'an unknown pool',
      {},
      [...both, '--taint', 'defualt=x:NoSchedule'],
      'no pool named "defualt"\n  fix: did you mean "default"?',
    ],
    ['a taint without a pool', {}, [...both, '--taint', 'x:NoSchedule'], 'this is not POOL=TAINT'],
    ['no pools', {}, ['--manifests', 'apps.yaml'], 'there are no pools'],
    ['two pipes', {}, ['--nodes', '-', '--manifests', '-'], 'standard input can be read only once'],
  ])('%s', (_, files, args, words) => expect(errors(files, args)).toContain(words));

  it('a pipe that holds no manifests', () => {
    const args = ['schedule', '--nodes', 'nodes.yaml', '--manifests', '-'];
    const { status, stderr } = project(good).run(args, { input: 'Error: no such chart\n' });
    expect([status, stderr]).toEqual([
      2,
      expect.stringContaining('<stdin>:1:1: error: this document is not'),
    ]);
  });

  it('a matrix too large to print', () => {
    const names = Array.from({ length: 1500 }, (_, index) => `n${index}`);
    const files = {
      'nodes.yaml': JSON.stringify(list(names.map((name) => node(name)))),
      'apps.yaml': JSON.stringify(list(names.map((name) => pod(name, { nodeName: name })))),
    };
    expect(errors(files)).toContain('1500 workloads on 1500 pools is more than the limit');
  });
});
