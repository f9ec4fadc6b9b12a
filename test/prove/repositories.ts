// Seeded repositories with one to four clusters, each with the real tools' word on its pods.

import fc from 'fast-check';
import { parse } from 'yaml';
import {
  fluxKustomization,
  helmRelease,
  holder,
  listOf,
  OWN,
  shopWithWorker,
  valuesPatch,
} from '../sources/support.js';
import { placements, pod } from '../support/charts.js';
import { deployment, exists, stream } from '../support/objects.js';
import { objectsOf, project, tools } from '../support/project.js';

const rarely = (...choices) => fc.constantFrom(undefined, undefined, undefined, ...choices);
const upToFour = (cluster) => fc.array(cluster, { minLength: 1, maxLength: 4 });

const podPatch = (name, op, path, value) => ({
  target: { kind: 'Deployment', name },
  patch: JSON.stringify([{ op, path: `/spec/${path}`, value }]),
});
const LIST = 'template/spec/tolerations';
const PATCHES = {
  worker: valuesPatch({ worker: { enabled: true } }),
  value: valuesPatch({ other: 1 }),
  valuesList: valuesPatch(listOf(exists('patched'))),
  replicas: podPatch('bare', 'add', 'replicas', 3),
  append: podPatch('own', 'add', `${LIST}/-`, exists('appended')),
  create: podPatch('bare', 'add', LIST, [exists('patched')]),
  replace: podPatch('own', 'add', LIST, [exists('patched')]),
};
const patchesOf = (name) => (name ? [PATCHES[name]] : undefined);
const OF_PODS = ['replicas', 'append', 'create', 'replace'];

const workloads = {
  'apps/base/own.yaml': deployment('shop/own', { tolerations: [OWN] }),
  'apps/base/bare.yaml': deployment('shop/bare'),
};

const overlayOf = ({ patch, namePrefix, hasOwn }, name) => ({
  [`apps/${name}/kustomization.yaml`]: {
    resources: ['../base', ...(hasOwn ? ['local.yaml'] : [])],
    namePrefix,
    patches: patchesOf(patch),
  },
  ...(hasOwn && { [`apps/${name}/local.yaml`]: deployment('shop/local') }),
});

const podsAmong = (objects) => placements(stream(...objects.filter(({ kind }) => kind === 'Deployment')));

/** As helm-controller installs a release: its values in order, and then its post-renderers. */
function podsOfRelease(p, { metadata, spec }, objects) {
  const referred = objects
    .filter(({ kind }) => kind === 'ConfigMap')
    .map(({ data }) => parse(data['values.yaml']));
  const judge = project({ '0.yaml': referred[0] ?? {}, '1.yaml': spec.values ?? {} });
  const text = judge.exec(tools.helm4, [
    'template',
    metadata.name,
    p.path('charts/shop'),
    '-f',
    '0.yaml',
    '-f',
    '1.yaml',
  ]);
  const patches = (spec.postRenderers ?? []).flatMap(({ kustomize }) => kustomize.patches);
  if (patches.length === 0) return placements(text);
  return podsAmong(
    judge.write({ 'all.yaml': text, 'kustomization.yaml': { resources: ['all.yaml'], patches } }).build('.'),
  );
}

const flux = fc
  .record({
    values: fc.constantFrom(undefined, listOf(OWN), { worker: { enabled: '${WORKER:=false}' } }),
    referred: rarely({}, listOf(exists('referred'))),
    hasFixedPod: fc.boolean(),
    isBootstrapped: fc.boolean(),
    clusters: upToFour(
      fc.record({
        patch: rarely(...Object.keys(PATCHES)),
        fluxPatch: rarely(undefined, undefined, ...Object.keys(PATCHES)),
        hasOwn: fc.boolean(),
        takesBase: fc.constantFrom(false, false, false, true),
        targetNamespace: rarely('edge'),
        worker: fc.constantFrom('true', 'false'),
      }),
    ),
  })
  .map((shape) => {
    const { values, referred, hasFixedPod, isBootstrapped, clusters } = shape;
    const names = clusters.map((_, index) => `c${index}`);
    const base = {
      ...workloads,
      'apps/base/release.yaml': helmRelease({
        values,
        valuesFrom: referred && [{ kind: 'ConfigMap', name: 'mine' }],
      }),
      ...(referred && {
        'apps/base/mine.yaml': holder('ConfigMap', 'mine', {
          data: { 'values.yaml': JSON.stringify(referred) },
        }),
      }),
    };
    const ofCluster = ({ fluxPatch, takesBase, targetNamespace, worker, ...overlay }, name) => ({
      ...(!takesBase && overlayOf(overlay, name)),
      [`clusters/${name}/apps.yaml`]: fluxKustomization(`./apps/${takesBase ? 'base' : name}`, {
        targetNamespace,
        patches: patchesOf(fluxPatch),
        postBuild: { substitute: { WORKER: worker } },
      }),
      ...(isBootstrapped && {
        [`clusters/${name}/sync.yaml`]: fluxKustomization(`./clusters/${name}`, {}, 'flux-system'),
      }),
    });
    return {
      shape,
      files: Object.assign(
        {
          ...shopWithWorker(),
          ...base,
          'apps/base/kustomization.yaml': {
            resources: Object.keys(base).map((file) => file.slice('apps/base/'.length)),
          },
        },
        hasFixedPod && { 'charts/shop/templates/fixed.yaml': pod('{{ .Release.Name }}-fixed') },
        ...clusters.map((cluster, index) => ofCluster(cluster, names[index])),
      ),
      pods: (p) =>
        names.map((name) => {
          const file = `clusters/${name}/apps.yaml`;
          const flags = ['--path', p.yaml(file).spec.path, '--kustomization-file', file, '--dry-run'];
          const objects = objectsOf(p.exec(tools.flux, ['build', 'kustomization', 'apps', ...flags]));
          return {
            ...podsAmong(objects),
            ...podsOfRelease(
              p,
              objects.find(({ kind }) => kind === 'HelmRelease'),
              objects,
            ),
          };
        }),
    };
  });

const kustomize = upToFour(
  fc.record({ patch: rarely(...OF_PODS), namePrefix: rarely('eu-'), hasOwn: fc.boolean() }),
).map((clusters) => ({
  shape: clusters,
  files: Object.assign(
    { ...workloads, 'apps/base/kustomization.yaml': { resources: ['own.yaml', 'bare.yaml'] } },
    ...clusters.map((cluster, index) => overlayOf(cluster, `c${index}`)),
  ),
  pods: (p) => clusters.map((_, index) => podsAmong(p.build(`apps/c${index}`))),
}));

const helmfile = fc
  .record({
    shared: fc.constantFrom({ a: 1 }, listOf(OWN)),
    hasFileEach: fc.boolean(),
    set: rarely([{ name: 'worker.enabled', value: 'true' }]),
    clusters: upToFour(fc.constantFrom({ b: 1 }, listOf(exists('there')), { worker: { enabled: true } })),
  })
  .map((shape) => {
    const { shared, hasFileEach, set, clusters } = shape;
    const names = clusters.map((_, index) => `c${index}`);
    const values = ['shared.yaml', ...(hasFileEach ? ['values/{{ .Environment.Name }}.yaml'] : [])];
    const environments = Object.fromEntries(names.map((name) => [name, {}]));
    const env = { ...process.env, HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' };
    return {
      shape,
      files: {
        ...shopWithWorker(),
        'helmfile.yaml.gotmpl': stream(
          { environments },
          { releases: [{ name: 'shop', chart: './charts/shop', values, set }] },
        ),
        'shared.yaml': shared,
        ...Object.fromEntries(
          hasFileEach ? clusters.map((each, index) => [`values/c${index}.yaml`, each]) : [],
        ),
      },
      pods: (p) =>
        names.map((name) =>
          placements(
            p.exec(tools.helmfile, ['template', '--skip-deps', '-e', name, '--helm-binary', tools.helm4], {
              env,
            }),
          ),
        ),
    };
  });

export const REPOSITORIES = { flux, kustomize, helmfile };
