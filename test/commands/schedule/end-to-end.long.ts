import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hasControlPlane, isDecided, startControlPlane } from '../../support/control-plane.js';
import { project, tools } from '../../support/project.js';
import { node, pod, scheduleIn, scheduleOn } from './support.js';

const helm = tools.helm4 ?? tools.helm3;

const template = (name, values, more = '') => `
  template:
    metadata:
      labels: {app: ${name}}
    spec:${more}
      containers: [{name: app, image: example.com/app:1}]
      {{- with .Values.${values}.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.${values}.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
`;

const controller = (kind, name) => `apiVersion: apps/v1
kind: ${kind}
metadata: {name: ${name}}
spec:
  selector:
    matchLabels: {app: ${name}}${template(name, name)}`;

const unplaced = () => ({ tolerations: [], nodeSelector: {} });
const files = {
  'chart/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
  'chart/values.yaml': { web: unplaced(), db: unplaced(), agent: unplaced(), hooks: { migrate: unplaced() } },
  'chart/templates/web.yaml': controller('Deployment', 'web'),
  'chart/templates/db.yaml': controller('StatefulSet', 'db'),
  'chart/templates/agent.yaml': controller('DaemonSet', 'agent'),
  'chart/templates/migrate.yaml': `apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: pre-install}
spec:${template('migrate', 'hooks.migrate', '\n      restartPolicy: Never')}`,
  'tolerate.yaml': `
    pools:
      infra: {labels: {tier: infra}, taints: [dedicated=infra:NoSchedule]}
      batch: {labels: {tier: batch}, taints: [dedicated=batch:NoExecute]}
    components:
      shop: {helm: {chart: chart}, allowOn: [batch], runOn: infra}
  `,
};

const tainted = (tier, effect) =>
  node(`${tier}-1`, { tier }, { taints: [{ key: 'dedicated', value: tier, effect }] });
const nodes = [
  tainted('infra', 'NoSchedule'),
  tainted('batch', 'NoExecute'),
  tainted('drained', 'NoSchedule'),
];

describe.skipIf(!hasControlPlane || !helm || !tools.kubectl)(
  'on a cluster whose nodes are all tainted',
  () => {
    let cluster;
    beforeAll(async () => {
      cluster = await startControlPlane();
      await cluster.run(nodes);
    });
    afterAll(() => cluster?.stop());

    /** Applies a render, hooks and all, since `helm install` would wait for a hook that no kubelet runs. */
    async function deploy(namespace, rendered, amount) {
      await cluster.create('/api/v1/namespaces', { metadata: { name: namespace } });
      cluster.kubectl(['create', '--validate=false', '--namespace', namespace, '-f', '-'], rendered);
      const pods = await cluster.until('the pods', async () => {
        const made = await cluster.list(`/api/v1/namespaces/${namespace}/pods`);
        return made.length >= amount && made.every(isDecided) && made;
      });
      return pods.map(({ metadata, spec }) => `${metadata.labels.app} ${spec.nodeName ?? 'Pending'}`).sort();
    }

    it("a chart's pods stay Pending, and with the generated values every one is bound", async () => {
      const shop = project(files).write({ 'nodes.yaml': cluster.kubectl(['get', 'nodes', '-o', 'yaml']) });
      const plain = shop.exec(helm, ['template', 'shop', 'chart']);
      expect(await deploy('plain', plain, 3)).toEqual(['db Pending', 'migrate Pending', 'web Pending']);
      const before = scheduleIn(
        shop.write({ 'plain.yaml': plain }),
        '--nodes=nodes.yaml',
        '--manifests=plain.yaml',
      );
      expect(before.status).toBe(1);
      expect(before.messages('nowhere-to-run')).toHaveLength(4);

      expect(shop.run(['generate']).status).toBe(0);
      const placed = shop.exec(helm, ['template', 'shop', 'chart', '-f', 'generated/shop/values.yaml']);
      const bound = await deploy('placed', placed, 5);
      expect(bound).toEqual([
        'agent batch-1',
        'agent infra-1',
        'db infra-1',
        'migrate infra-1',
        'web infra-1',
      ]);
      const after = scheduleIn(shop, '--nodes=nodes.yaml');
      expect(after.status).toBe(0);
      expect(
        after.workloads.flatMap(({ name }) => after.nodesOf(name).map((each) => `${name} ${each}`)).sort(),
      ).toEqual(bound);
    });

    it('a new NoExecute taint evicts the pods that --taint names', async () => {
      const spot = { key: 'spot', operator: 'Exists', effect: 'NoExecute' };
      const timed = { ...spot, tolerationSeconds: 2 };
      const wide = { key: 'spot', operator: 'Exists' };
      const lists = {
        none: [],
        timed: [timed],
        always: [spot],
        'timed-first': [timed, wide],
        'timed-last': [wide, timed],
      };
      const pods = Object.entries(lists).map(([name, tolerations]) =>
        pod(name, { tolerations, nodeName: 'drained-1' }),
      );
      const { workloads } = scheduleOn(nodes, pods, '--taint', 'drained=spot:NoExecute');
      const predicted = workloads
        .filter(({ pools }) => pools.drained.change === 'evicted')
        .map(({ name }) => name);
      expect(predicted).toEqual(['none', 'timed', 'timed-first']);

      const path = '/api/v1/namespaces/default/pods';
      await Promise.all(pods.map((each) => cluster.create(path, each)));
      await cluster.patch('/api/v1/nodes/drained-1', {
        spec: { taints: [...nodes[2].spec.taints, { key: 'spot', effect: 'NoExecute' }] },
      });
      const evicted = await cluster.until('the evictions', async () => {
        const going = (await cluster.list(path)).filter(({ metadata }) => metadata.deletionTimestamp);
        return going.length >= predicted.length && going.map(({ metadata }) => metadata.name);
      });
      expect(evicted).toEqual(predicted);
    });
  },
);
