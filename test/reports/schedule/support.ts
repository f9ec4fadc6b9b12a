import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { daemonSet, deployment, list, node } from '../../commands/schedule/support.js';
import { project } from '../../support/project.js';
import { root } from '../../support/tools.js';

export function example() {
  const folder = project();
  cpSync(join(root, 'examples/pools'), folder.dir, { recursive: true });
  return folder;
}

export const MARKUP = '</script><img src=x onerror="document.title=1">|*a*\u001b[31m';
export const withMarkup = () =>
  project({
    'pool.yaml': { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: MARKUP } },
    'apps.yaml': deployment(MARKUP, { nodeSelector: { disk: MARKUP } }),
  });
export const MARKUP_INPUTS = ['--nodes', 'pool.yaml', '--manifests', 'apps.yaml'];

/** Each pool's taint, if it has one. */
const POOLS = {
  general: '',
  arm64: '',
  spot: 'spot=true:PreferNoSchedule',
  infra: 'dedicated=infra:NoSchedule',
  ingress: 'dedicated=ingress:NoSchedule',
  database: 'dedicated=database:NoSchedule',
  batch: 'dedicated=batch:NoSchedule',
  'high-mem': 'dedicated=high-mem:NoSchedule',
  'gpu-a100': 'nvidia.com/gpu=present:NoSchedule',
  'gpu-t4': 'nvidia.com/gpu=present:NoSchedule',
  storage: 'dedicated=storage:NoExecute',
  windows: 'os=windows:NoSchedule',
};
const TEAMS = ['shop', 'payments', 'search', 'data', 'platform', 'media', 'identity'];
const APPS = ['api', 'web', 'worker', 'cache', 'indexer', 'gateway', 'trainer', 'exporter', 'queue'];

function taintsOf(pool) {
  const [key, value, effect] = POOLS[pool].split(/[=:]/);
  return key ? [{ key, value, effect }] : [];
}

const allowOn = (...pools) => ({ tolerations: pools.flatMap(taintsOf) });
const runOn = (pool) => ({ ...allowOn(pool), nodeSelector: { pool } });
const PLACEMENTS = [
  {},
  runOn('database'),
  allowOn('batch', 'high-mem'),
  runOn('gpu-a100'),
  runOn('infra'),
  { nodeSelector: { pool: 'general' } },
  allowOn('gpu-t4'),
  runOn('ingress'),
  allowOn('infra', 'storage'),
  runOn('windows'),
];

/** A cluster of 12 pools. Scattered among its workloads are 7 that select a pool and lack its toleration. */
export function cluster(size) {
  const nodes = Object.keys(POOLS).map((pool) => node(`${pool}-1`, { pool }, { taints: taintsOf(pool) }));
  const stuck = [];
  const workloads = Array.from({ length: size }, (_, index) => {
    const [namespace, name] = [TEAMS[index % TEAMS.length], `${APPS[index % APPS.length]}-${index}`];
    const isStuck = index % 50 === 49 && stuck.length < 7;
    if (isStuck) stuck.push(`${namespace}/${name}`);
    const workload = isStuck
      ? deployment(name, { nodeSelector: { pool: Object.keys(POOLS)[3 + stuck.length] } })
      : index % 40 === 3
        ? daemonSet(name, { tolerations: [{ operator: 'Exists' }] })
        : deployment(name, PLACEMENTS[index % PLACEMENTS.length]);
    return { ...workload, metadata: { namespace, name } };
  });
  const files = { 'nodes.json': JSON.stringify(list(nodes)), 'apps.json': JSON.stringify(list(workloads)) };
  return { folder: project(files), args: ['--nodes', 'nodes.json', '--manifests', 'apps.json'], stuck };
}
