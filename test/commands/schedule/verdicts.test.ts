import { describe, expect, it } from 'vitest';
import { project } from '../../support/project.js';
import {
  affinity,
  daemonSet,
  deployment,
  expression,
  list,
  node,
  pod,
  scheduleIn,
  scheduleOn,
} from './support.js';

const taint = (key, value, effect = 'NoSchedule') => ({ key, value, effect });
const general = node('a', { pool: 'general' });
const infra = node('b', { pool: 'infra' }, { taints: [taint('dedicated', 'infra')] });
const tolerating = (name, ...tolerations) => deployment(name, { tolerations });

describe('verdicts', () => {
  it('gives every reason for a no, in the documented JSON', () => {
    const cordoned = { ...infra, spec: { ...infra.spec, unschedulable: true } };
    const picky = deployment('web', {
      nodeSelector: { pool: 'general' },
      ...affinity(expression('pool', 'NotIn', 'infra')),
    });
    const { workloads, nodes, status } = scheduleOn([general, cordoned], [picky]);
    expect({ status, nodes }).toEqual({ status: 0, nodes: { general: ['a'], infra: ['b'] } });
    const reasons = [
      'cordoned (unschedulable)',
      'untolerated taint dedicated=infra:NoSchedule',
      'nodeSelector pool=general does not match',
      'required node affinity needs pool NotIn (infra)',
    ];
    expect(workloads).toEqual([
      {
        ...{
          component: null,
          environment: null,
          group: 'apps',
          kind: 'Deployment',
          namespace: null,
          name: 'web',
        },
        status: 'ok',
        pools: { general: { fits: true, reasons: [] }, infra: { fits: false, reasons } },
      },
    ]);
  });

  it('lets a pod that names its node past NoSchedule and a cordon, but not past NoExecute', () => {
    const nodes = [
      node('shut', {}, { unschedulable: true, taints: [taint('x')] }),
      node('evicting', {}, { taints: [taint('y', '', 'NoExecute')] }),
    ];
    const report = scheduleOn(nodes, [
      pod('one', { nodeName: 'shut' }),
      pod('two', { nodeName: 'evicting' }),
    ]);
    expect([report.nodesOf('one'), report.nodesOf('two')]).toEqual([['shut'], []]);
  });

  it('lets the pod specs of one workload run on different pools', () => {
    const spec = {
      server: { tolerations: [], nodeSelector: { pool: 'general' } },
      agent: { tolerations: [taint('dedicated', 'infra')], nodeSelector: { pool: 'infra' } },
    };
    const paths = (field) => [`spec.server.${field}`, `spec.agent.${field}`];
    const folder = project({
      'tolerate.yaml': {
        kinds: [
          {
            group: 'example.com',
            kind: 'Pair',
            paths: paths('tolerations'),
            nodeSelectors: paths('nodeSelector'),
          },
        ],
      },
      'nodes.yaml': list([general, infra]),
      'pair.yaml': { apiVersion: 'example.com/v1', kind: 'Pair', metadata: { name: 'pair' }, spec },
    });
    const report = scheduleIn(folder, 'tolerate.yaml', '--nodes', 'nodes.yaml', '--manifests', 'pair.yaml');
    expect([report.status, report.workloads[0].status]).toEqual([0, 'ok']);
    expect(report.on('pair').general.reasons).toEqual([
      'spec.agent.tolerations: nodeSelector pool=infra does not match',
    ]);
  });

  it("uses a spec's plan for its own workloads, and takes --manifests as they stand", () => {
    const folder = project({
      'tolerate.yaml': `
        pools:
          general: {}
          infra: {labels: {pool: infra}, taints: [dedicated=infra:NoSchedule]}
        components:
          web: {manifests: [web.yaml], runOn: infra}
          unseen: {helm: {paths: [tolerations]}, allowOn: [infra]}
      `,
      'web.yaml': deployment('web'),
    });
    const planned = scheduleIn(folder);
    expect([planned.status, planned.poolsOf('web')]).toEqual([0, ['infra']]);
    expect(planned.workloads[1]).toMatchObject({ component: 'unseen', status: 'not checked', pools: {} });
    expect(scheduleIn(folder, '--manifests', '*eb.yaml').poolsOf('web')).toEqual(['general']);
  });
});

describe('findings', () => {
  it('exits 1 for a workload with nowhere to run, and says what would help', () => {
    const { status, findings } = scheduleOn([infra], [deployment('web')]);
    expect(status).toBe(1);
    expect(findings).toEqual([
      {
        severity: 'error',
        code: 'nowhere-to-run',
        message: 'Deployment web: nowhere to run\ninfra: untolerated taint dedicated=infra:NoSchedule',
        fix: 'to run on pool "infra", tolerate dedicated=infra:NoSchedule',
        at: { file: 'apps.yaml', line: 1, column: 1 },
      },
    ]);
  });

  it('warns of a DaemonSet that misses a pool, unless it selects others or the nodes are only unwell', () => {
    const unwell = node('c', { pool: 'general' }, { taints: [taint('node.kubernetes.io/not-ready')] });
    const sets = [daemonSet('logs'), daemonSet('picky', { nodeSelector: { pool: 'general' } })];
    const { status, messages } = scheduleOn([general, infra, unwell], sets);
    expect([status, messages('daemonset-misses-pool')]).toEqual([0, ['DaemonSet logs: misses pool "infra"']]);
  });

  it.each([
    [taint('dedicated', 'infr'), 'near-miss', 'the value is "infra", not "infr"'],
    [taint('dedicated', 'infra', 'NoExecute'), 'near-miss', 'the effect is NoSchedule, not NoExecute'],
    [taint('dedicatd', 'infra'), 'near-miss', 'the key is "dedicated", not "dedicatd" (a typo?)'],
    [taint('example.com/dedicated', 'infra'), 'near-miss', 'the key is "dedicated"'],
    [taint('spot', 'true'), 'matches-nothing', 'spot=true:NoSchedule matches no taint'],
    [taint('spot', true), 'invalid-toleration', 'its value is not a string'],
    [taint('dedicated', 'infra', 'NoSchedul'), 'invalid-toleration', 'is not a valid effect'],
    [{ operator: 'Exists' }, 'tolerates-everything', 'Deployment web: tolerates everything'],
  ])('%j is a finding', (toleration, code, words) => {
    const { status, findings } = scheduleOn([general, infra], [tolerating('web', toleration)]);
    expect(status).toBe(0);
    expect(findings).toMatchObject([{ code, message: expect.stringContaining(words) }]);
  });

  it('says nothing of entries for node conditions, or of a DaemonSet that tolerates everything', () => {
    const workloads = [
      tolerating('web', { key: 'node.kubernetes.io/unreachable', operator: 'Exists' }),
      daemonSet('logs', { tolerations: [{ operator: 'Exists' }] }),
    ];
    expect(scheduleOn([general, infra], workloads).findings).toEqual([]);
  });

  it('says when a NoExecute taint evicts, with the limits that Kubernetes adds', () => {
    const down = node('a', {}, { taints: [taint('node.kubernetes.io/unreachable', '', 'NoExecute')] });
    const brief = {
      key: 'node.kubernetes.io/unreachable',
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: 20,
    };
    const report = scheduleOn(
      [down],
      [deployment('web'), tolerating('brief', brief), daemonSet('logs', { tolerations: [brief] })],
    );
    expect(report.workloads.map(({ pools }) => pools.default.evictedAfter)).toEqual([300, 20, undefined]);
    expect(report.messages('evicted')[1]).toBe(
      'Deployment brief: evicted from pool "default" after 20s by node.kubernetes.io/unreachable:NoExecute',
    );
  });
});

describe('--taint', () => {
  const workloads = [
    deployment('web'),
    tolerating('brief', { key: 'spot', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 60 }),
    tolerating('ready', { key: 'spot', operator: 'Exists' }),
    deployment('elsewhere', { nodeSelector: { pool: 'other' } }),
  ];
  const nodes = [general, node('z', { pool: 'other' })];
  const changes = (report) =>
    report.workloads.map(({ pools: { general } }) => [general.change, general.evictedAfter]);
  const none = [undefined, undefined];

  it('names what is evicted, and when', () => {
    const report = scheduleOn(nodes, workloads, '--taint', 'general=spot=true:NoExecute');
    expect([report.status, changes(report)]).toEqual([0, [['evicted', 0], ['evicted', 60], none, none]]);
    expect(report.messages('taint-blocks')).toEqual([
      'Deployment web: evicted from pool "general" at once by the new taint spot=true:NoExecute',
      'Deployment brief: evicted from pool "general" after 60s by the new taint spot=true:NoExecute',
    ]);
  });

  it('names what can no longer be scheduled, and exits 1 if that leaves it nowhere', () => {
    const report = scheduleOn(
      nodes,
      workloads,
      '--taint',
      'general=spot:NoSchedule',
      '--taint',
      'other=spot:NoSchedule',
    );
    const blocked = ['blocked', undefined];
    expect([report.status, changes(report)]).toEqual([1, [blocked, blocked, none, none]]);
  });

  it('replaces a taint with the same key and effect', () => {
    const report = scheduleOn(
      [infra],
      [tolerating('db', taint('dedicated', 'db'))],
      '--taint',
      'infra=dedicated=db:NoSchedule',
    );
    expect(report.poolsOf('db')).toEqual(['infra']);
  });

  it("takes a split pool's name for all its parts, and a part's or a node's for that alone", () => {
    const zoned = ['a', 'b', 'b'].map((zone, index) => node(`n${index}`, { pool: 'general', zone }));
    const pods = [pod('web'), pod('zonal', { nodeSelector: { zone: 'a' } })];
    const left = (name) => scheduleOn(zoned, pods, '--taint', `${name}=x:NoSchedule`).nodesOf('web');
    expect(['general', 'general/a', 'n2'].map(left)).toEqual([[], ['n1', 'n2'], ['n0', 'n1']]);
  });
});
