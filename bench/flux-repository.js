// A Flux repository in the usual layout: a base for each release, and an overlay for each cluster.
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { CHARTS, VERSION } from './flux-charts.js';
import { run, write } from './measure.js';

const CLUSTERS = ['dev', 'staging', 'prod'];
const GROUPS = ['infrastructure', 'apps'];

const object = (apiVersion, kind, name, namespace, spec) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  spec,
});

const kustomization = (fields) => ({
  apiVersion: 'kustomize.config.k8s.io/v1beta1',
  kind: 'Kustomization',
  ...fields,
});

const deployer = (name, path) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, 'flux-system', {
    interval: '10m',
    path: `./${path}`,
    prune: true,
    sourceRef: { kind: 'GitRepository', name: 'flux-system' },
  });

const helmRelease = (name, spec) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, name, spec);

/** One release in four is infrastructure, and one in three has other values in each cluster. */
function releaseAt(index) {
  const charts = Object.keys(CHARTS);
  const chart = charts[index % charts.length];
  return {
    name: `${chart}-${index}`,
    chart,
    group: GROUPS[index % 4 === 0 ? 0 : 1],
    varies: index % 3 === 0,
  };
}

function baseOf({ name, chart }) {
  const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: 'flux-system' };
  return {
    'kustomization.yaml': kustomization({ namespace: name, resources: ['namespace.yaml', 'release.yaml'] }),
    'namespace.yaml': object('v1', 'Namespace', name),
    'release.yaml': helmRelease(name, {
      interval: '1h',
      chart: { spec: { chart, version: VERSION, sourceRef } },
      values: { global: { labels: { team: name } }, server: { resources: { limits: { memory: '1Gi' } } } },
    }),
  };
}

function overlayOf(cluster, releases) {
  const patches = releases
    .filter(({ varies }) => varies)
    .map(({ name }) => {
      const ingress = { enabled: true, host: `${name}.${cluster}.example.com` };
      const server = { replicas: CLUSTERS.indexOf(cluster) + 1, ingress };
      return [`${name}-values.yaml`, helmRelease(name, { values: { server } })];
    });
  return {
    ...Object.fromEntries(patches),
    'kustomization.yaml': kustomization({
      resources: releases.map(({ name }) => `../base/${name}`),
      patches: patches.map(([path]) => ({ path })),
    }),
  };
}

/** Half of the releases get a Component in their base, and half are edited in place. */
const specOf = (releases) => ({
  tolerations: ['dedicated=infra:NoSchedule'],
  runTimePods: 'set',
  components: Object.fromEntries(
    releases.map(({ name, group }, index) => [
      name,
      index % 2 === 0
        ? { flux: `${group}/base/${name}` }
        : { flux: `${group}/base/${name}/release.yaml`, emit: 'in-place' },
    ]),
  ),
});

/** Writes a repository whose every cluster deploys `count` releases. Returns the folders that Flux builds. */
export function writeRepository(root, count, chartsUrl) {
  const add = (folder, files) => {
    for (const [name, data] of Object.entries(files))
      write(join(root, folder, name), dump(data, { noRefs: true, skipInvalid: true }));
    return join(root, folder);
  };
  const releases = Array.from({ length: count }, (_, index) => releaseAt(index));
  for (const release of releases) add(`${release.group}/base/${release.name}`, baseOf(release));
  const sources = add('sources', {
    'kustomization.yaml': kustomization({ resources: ['charts.yaml'] }),
    'charts.yaml': object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'charts', 'flux-system', {
      interval: '1h',
      url: chartsUrl,
    }),
  });
  add('.', { 'tolerate.yaml': specOf(releases) });
  run(['git', 'init', '--quiet', root]);
  const overlays = CLUSTERS.flatMap((cluster) => {
    add(`clusters/${cluster}`, {
      'sync.yaml': deployer('flux-system', `clusters/${cluster}`),
      'sources.yaml': deployer('sources', 'sources'),
      ...Object.fromEntries(GROUPS.map((group) => [`${group}.yaml`, deployer(group, `${group}/${cluster}`)])),
    });
    return GROUPS.map((group) =>
      add(
        `${group}/${cluster}`,
        overlayOf(
          cluster,
          releases.filter((each) => each.group === group),
        ),
      ),
    );
  });
  return [sources, ...overlays];
}
