import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { dump } from 'js-yaml';
import { root } from '../../test/support/tools.js';
import { run, sideBySide, tolerate, write } from '../measure.js';

const [WORKLOADS, NODES, POOLS] = [10_000, 5_000, 20];

/** Programs that parse each file they are given. tolerate's reader uses js-yaml only for what is not plain. */
const READERS = {
  'the same parser': `import { loadStream as parse } from './src/yaml/load.ts';`,
  'js-yaml': `import { loadAll, CORE_SCHEMA } from 'js-yaml';
    const parse = (text) => loadAll(text, null, { schema: CORE_SCHEMA });`,
};

function buildReader(header, outfile) {
  const contents = `import { readFileSync } from 'node:fs';
    ${header}
    for (const file of process.argv.slice(2)) parse(readFileSync(file, 'utf8'), file);`;
  buildSync({ stdin: { contents, resolveDir: root }, bundle: true, platform: 'node', outfile });
  return outfile;
}

const times = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));
const poolName = (index) => `pool-${index % POOLS}`;
const taint = (index) => ({ key: 'dedicated', value: poolName(index), effect: 'NoSchedule' });

function node(index) {
  const name = `node-${index}.example.com`;
  const labels = {
    'kubernetes.io/arch': 'amd64',
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'topology.kubernetes.io/zone': `zone-${index % 3}`,
    'karpenter.sh/nodepool': poolName(index),
  };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels },
    spec: index % POOLS === 0 ? {} : { taints: [taint(index)] },
  };
}

/** What kubectl prints of a node besides. A real node lists up to 50 images. */
function withStatus(object) {
  const room = { cpu: '8', 'ephemeral-storage': '100Gi', memory: '32Gi', pods: '110' };
  const at = '2025-01-01T00:00:00Z';
  const conditions = ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'].map((type) => ({
    lastHeartbeatTime: at,
    lastTransitionTime: at,
    status: type === 'Ready' ? 'True' : 'False',
    type,
  }));
  const images = times(10, (index) => ({
    names: [`example.com/app-${index}@sha256:${'ab'.repeat(32)}`, `example.com/app-${index}:1.0.0`],
    sizeBytes: 50_000_000,
  }));
  return { ...object, status: { allocatable: room, capacity: room, conditions, images } };
}

/** They are placed in 800 different ways. */
function workload(index) {
  const labels = { app: `app-${index}` };
  const [own, other] = [index, Math.floor(index / POOLS)];
  const container = {
    name: 'app',
    image: `example.com/app-${index}:1.0.0`,
    ports: [{ name: 'http', containerPort: 8080 }],
    resources: { requests: { cpu: '100m', memory: '128Mi' } },
  };
  const spec = {
    containers: [container],
    nodeSelector:
      index < WORKLOADS / 2 ? { 'karpenter.sh/nodepool': poolName(own) } : { 'kubernetes.io/os': 'linux' },
    tolerations: [taint(own), taint(other)],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: labels.app, namespace: `team-${index % 50}`, labels },
    spec: { replicas: 2, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

export default function measure({ scratch }) {
  // As kubectl lays YAML out: no anchors, no folding, and lists level with their key.
  const print = (object) => dump(object, { noRefs: true, lineWidth: -1, noArrayIndent: true });
  const manifests = write(
    join(scratch, 'workloads.yaml'),
    times(WORKLOADS, workload).map(print).join('---\n'),
  );
  const bare = times(NODES, node);
  const lists = { 'as kubectl prints them': bare.map(withStatus), 'without status': bare };
  return Object.entries(lists).flatMap(([form, items]) => {
    const nodes = write(join(scratch, 'nodes.yaml'), print({ apiVersion: 'v1', kind: 'List', items }));
    const command = tolerate('schedule', '--nodes', nodes, '--manifests', manifests);
    const schedule = () => run(command, { cwd: scratch, stdout: join(scratch, 'report') }).seconds;
    return Object.entries(READERS).map(([parser, header]) => {
      const reader = buildReader(header, join(scratch, 'reader.cjs'));
      return {
        work: `\`schedule\`, 10,000 workloads by 5,000 nodes (${form}) in 20 pools`,
        peerName: `Node reading and parsing those files with ${parser}`,
        ...sideBySide(schedule, () => run([process.execPath, reader, nodes, manifests]).seconds),
        target: 1.5,
      };
    });
  });
}
