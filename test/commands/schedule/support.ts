import { project } from '../../support/project.js';

export const containers = [{ name: 'app', image: 'example.com/app:1' }];

export const node = (name, labels = {}, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels },
  spec,
});

export const pod = (name, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name },
  spec: { containers, ...spec },
});

const controller =
  (kind) =>
  (name, spec = {}) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: {
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name } }, spec: { containers, ...spec } },
    },
  });
export const deployment = controller('Deployment');
export const daemonSet = controller('DaemonSet');

export const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });

export const affinity = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});

export const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });

/** Runs `schedule` for its JSON, and gives ways to ask about one workload. */
export function scheduleIn(folder, ...args) {
  const { status, stdout, stderr } = folder.run(['schedule', '--format', 'json', ...args]);
  if (status > 1) throw new Error(stderr);
  const report = JSON.parse(stdout);
  const on = (name) => report.workloads.find((each) => each.name === name).pools;
  const poolsOf = (name) => Object.keys(on(name)).filter((pool) => on(name)[pool].fits);
  return {
    ...report,
    status,
    on,
    poolsOf,
    nodesOf: (name) =>
      poolsOf(name)
        .flatMap((pool) => report.nodes[pool])
        .sort(),
    messages: (code) => report.findings.filter((each) => each.code === code).map(({ message }) => message),
  };
}

/** `nodes` is a list of objects, or the text of a file. */
export const scheduleOn = (nodes, workloads, ...args) =>
  scheduleIn(
    project({ 'nodes.yaml': typeof nodes === 'string' ? nodes : list(nodes), 'apps.yaml': list(workloads) }),
    ...['--nodes', 'nodes.yaml', '--manifests', 'apps.yaml', ...args],
  );
