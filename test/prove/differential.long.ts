import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { generate, TolerateError, verify } from '../../src/index.js';
import {
  fluxKustomization,
  helmRelease,
  holder,
  lacksTools,
  listOf,
  OWN,
  repository,
  shop,
  shopWithWorker,
  valuesPatch,
} from '../sources/support.js';
import { INFRA, placements, pod } from '../support/charts.js';
import { deployment, exists, kustomization, stream } from '../support/objects.js';
import { objectsOf, tools } from '../support/project.js';
import { scaled, SEED } from '../support/seeds.js';

const RUNS = scaled(8);
const settings = (share) => ({
  seed: SEED + 11,
  numRuns: Math.ceil(RUNS * share),
  endOnFailure: true,
});
const TIMEOUT = RUNS * 60_000;

const keysOf = (list) => list.map(({ key }) => key).sort();

/** A pod is right when it has what it had without us, and our entry once. */
const wrongPods = (before, after) =>
  Object.keys(before).filter(
    (name) => String(keysOf(after[name] ?? [])) !== String(keysOf([...before[name], INFRA])),
  );

const rarely = (...choices) => fc.constantFrom(undefined, undefined, ...choices);

const CHANGES = {
  worker: valuesPatch({ worker: { enabled: true } }),
  other: valuesPatch({ other: 1 }),
  list: valuesPatch(listOf(exists('patched'))),
  pod: {
    target: { kind: 'Deployment' },
    patch: JSON.stringify([
      { op: 'add', path: '/spec/template/spec/tolerations', value: [exists('patched')] },
    ]),
  },
};
const change = rarely('worker', 'worker', 'other', 'list', 'pod');
const clusters = fc.record({
  inOverlay: change,
  inComponent: change,
  inFlux: change,
  namePrefix: rarely('eu-'),
  targetNamespace: rarely('edge'),
  worker: fc.constantFrom('true', 'false'),
  valuesFrom: fc.constantFrom({}, {}, listOf(exists('referred')), { worker: { enabled: true } }),
  isWired: fc.constantFrom(true, true, true, false),
});
const fluxRepositories = fc.record({
  source: fc.constantFrom('flux', 'flux', 'flux', 'manifests'),
  emit: fc.constantFrom('in-place', 'component'),
  values: fc.constantFrom(undefined, listOf(OWN), { worker: { enabled: '${WORKER:=false}' } }),
  hasFixedPod: fc.boolean(),
  clusters: fc.array(clusters, { minLength: 1, maxLength: 2 }),
});

function filesOfCluster(cluster, name, components = []) {
  const { inOverlay, inComponent, inFlux, namePrefix, targetNamespace, worker, valuesFrom } = cluster;
  const data = { 'values.yaml': JSON.stringify(valuesFrom) };
  return {
    [`apps/${name}/values.yaml`]: { ...holder('ConfigMap', 'mine', { data }) },
    [`apps/${name}/extra/kustomization.yaml`]: {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      patches: [CHANGES[inComponent] ?? []].flat(),
    },
    [`apps/${name}/kustomization.yaml`]: {
      resources: ['../base', 'values.yaml'],
      components,
      configurations: ['names.yaml'],
      patches: [CHANGES[inOverlay] ?? []].flat(),
    },
    [`apps/${name}/names.yaml`]: {
      nameReference: [
        { kind: 'ConfigMap', fieldSpecs: [{ kind: 'HelmRelease', path: 'spec/valuesFrom/name' }] },
      ],
    },
    [`clusters/${name}/apps.yaml`]: fluxKustomization(`./apps/${name}`, {
      namePrefix,
      targetNamespace,
      components: inComponent && ['extra'],
      patches: inFlux && [CHANGES[inFlux]],
      postBuild: { substitute: { WORKER: worker } },
    }),
  };
}

/** The pods of a cluster, as flux builds them, helm renders them and kustomize patches them. */
function deployed(p, name, source) {
  const flags = ['--path', `apps/${name}`, '--kustomization-file', `clusters/${name}/apps.yaml`, '--dry-run'];
  const built = p.exec(tools.flux, ['build', 'kustomization', 'apps', ...flags]);
  if (source === 'manifests')
    return placements(stream(...objectsOf(built).filter(({ kind }) => kind === 'Deployment')));
  const [release, map] = ['HelmRelease', 'ConfigMap'].map((kind) =>
    objectsOf(built).find((each) => each.kind === kind),
  );
  p.write({ '.judge/1.yaml': parse(map.data['values.yaml']), '.judge/2.yaml': release.spec.values ?? {} });
  const text = p.exec(tools.helm4, [
    'template',
    release.metadata.name,
    './charts/shop',
    '-f',
    '.judge/1.yaml',
    '-f',
    '.judge/2.yaml',
  ]);
  const patches = (release.spec.postRenderers ?? []).flatMap(({ kustomize }) => kustomize.patches);
  if (patches.length === 0) return placements(text);
  p.write({ '.judge/all.yaml': text, '.judge/kustomization.yaml': { resources: ['all.yaml'], patches } });
  return placements(stream(...p.build('.judge')));
}

/** False where generate refuses to choose between the clusters. */
const generates = () =>
  generate({ wire: false }).then(
    () => true,
    (failure) => {
      if (!(failure instanceof TolerateError) || failure.diagnostics[0].code !== 'deployers-differ')
        throw failure;
      return false;
    },
  );

async function judgeFlux({ source, emit, values, hasFixedPod, clusters: all }) {
  const names = all.map((_, index) => `c${index}`);
  const objects = [
    helmRelease({ values, valuesFrom: [{ kind: 'ConfigMap', name: 'mine' }] }),
    deployment('shop/plain', { tolerations: [OWN] }),
  ];
  const p = repository(
    { [source]: 'apps/base/objects.yaml', emit },
    {
      ...shopWithWorker(),
      ...(hasFixedPod && { 'charts/shop/templates/fixed.yaml': pod('{{ .Release.Name }}-fixed') }),
      ...kustomization('apps/base', objects),
      ...Object.assign({}, ...all.map((cluster, index) => filesOfCluster(cluster, names[index]))),
    },
  );
  const before = names.map((name) => deployed(p, name, source));
  const untouched = p.snapshot('apps');
  if (!(await generates())) {
    expect([all.length, emit, p.snapshot('apps')]).toEqual([2, 'in-place', untouched]);
    return;
  }
  const wired = names.filter((_, index) => emit === 'in-place' || all[index].isWired);
  for (const name of emit === 'component' ? wired : []) {
    const own = `generated/app/for/clusters-${name}-apps`;
    p.write(
      filesOfCluster(all[names.indexOf(name)], name, [`../../${p.exists(own) ? own : 'generated/app'}`]),
    );
  }
  await generate({ wire: false });
  const wrong = names.flatMap((name, index) => wrongPods(before[index], deployed(p, name, source)));
  const report = await verify({ strict: true });
  expect({
    ok: report.ok,
    failed: report.workloads.filter(({ status }) => status !== 'ok').length > 0,
  }).toEqual({ ok: wrong.length === 0, failed: wrong.length > 0 });
  if (source === 'flux')
    expect(
      report.workloads
        .filter(({ status }) => status === 'ok')
        .filter(({ name }) => wrong.includes(name) && all.length === 1),
    ).toEqual([]);
  // Only a patch of the user's that comes after ours may stand in the way.
  const overrides = ({ inOverlay, inComponent, inFlux }) =>
    [inOverlay, inComponent, inFlux].includes(source === 'flux' ? 'list' : 'pod');
  if (wired.length === all.length && !all.some(overrides)) expect(wrong).toEqual([]);
}

const podPatch = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'shop-web' },
  spec: { template: { spec: { tolerations: [exists('patched')] } } },
};
const helmfiles = fc.record({
  emit: fc.constantFrom('in-place', 'values'),
  isListed: fc.constantFrom(true, true, false),
  own: fc.constantFrom({ a: 1 }, listOf(OWN), { worker: { enabled: true } }),
  later: rarely({ b: 1 }, listOf(exists('later'))),
  set: rarely([{ name: 'worker.enabled', value: 'true' }]),
  strategicMergePatches: rarely([podPatch], [{ ...podPatch, spec: { replicas: 2 } }]),
  dependencies: rarely([{ chart: './charts/till', version: '1.0.0' }]),
});

async function judgeHelmfile({ emit, isListed, own, later, ...fields }) {
  const helmfile = (ours) => ({
    'helmfile.yaml': {
      releases: [
        {
          name: 'shop',
          chart: './charts/shop',
          values: ['own.yaml', ...ours, ...(later ? [later] : [])],
          ...fields,
        },
      ],
    },
  });
  const till = Object.entries(shop({}, 'charts/till')).map(([name, text]) => [
    name,
    typeof text === 'string' ? text.replace('-web', '-till') : text,
  ]);
  const p = repository(
    { helmfile: 'helmfile.yaml', emit },
    { ...shopWithWorker(), ...Object.fromEntries(till), ...helmfile([]), 'own.yaml': own },
  );
  const env = { ...process.env, HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' };
  const pods = () =>
    placements(
      p.exec(
        tools.helmfile,
        ['template', '--helm-binary', tools.helm4, '--kustomize-binary', tools.kustomize],
        { env },
      ),
    );
  const before = pods();
  if (emit === 'values' && isListed) p.write(helmfile(['generated/app/values.yaml']));
  await generate({ wire: false });
  const wrong = wrongPods(before, pods());
  const report = await verify({ strict: true });
  expect(
    report.workloads
      .filter(({ status }) => status !== 'ok')
      .map(({ name }) => name)
      .sort(),
  ).toEqual(wrong.sort());
  expect(report.ok).toBe(wrong.length === 0);
}

describe.skipIf(lacksTools)('verify agrees, on generated repositories,', () => {
  it.skipIf(!tools.flux)(
    'with flux build and helm',
    () => fc.assert(fc.asyncProperty(fluxRepositories, judgeFlux), settings(0.75)),
    TIMEOUT,
  );

  it.skipIf(!tools.helmfile)(
    'with helmfile template',
    () => fc.assert(fc.asyncProperty(helmfiles, judgeHelmfile), settings(0.25)),
    TIMEOUT,
  );
});
