import { describe, expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { generate, verify } from '../../src/index.js';
import { chart } from '../support/charts.js';
import { crdOf, GROUP, LIST, part, PLACED, store } from '../support/custom-resources.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, exists, kustomization, stream } from '../support/objects.js';
import { objectsOf, tools } from '../support/project.js';

const [ours, own] = [exists('ours'), exists('own')];
const SET = { runTimePods: 'set', tolerations: [ours] };
const containers = [{ name: 'server', image: 'store:1' }];

/** The `spec` of each Store after `inject`, and the codes of what was said. */
async function injected(objects, spec = SET) {
  enter({ 'tolerate.yaml': spec });
  const result = await inject({ spec: '.', text: stream(deployment('web'), ...objects) });
  const stores = objectsOf(result.output).filter(({ kind }) => kind === 'Store');
  return [...stores.map((each) => each.spec), codesOf(result)];
}

describe('a CRD', () => {
  it.each([
    ['a list beside a selector', PLACED, {}, { tolerations: [ours] }],
    ['a list beside an affinity', { tolerations: LIST, affinity: part({}) }, {}, { tolerations: [ours] }],
    [
      'wrappers',
      { template: part({ spec: part(PLACED) }) },
      {},
      { template: { spec: { tolerations: [ours] } } },
    ],
    [
      'each item',
      { pools: { type: 'array', items: part(PLACED) } },
      { pools: [{}] },
      { pools: [{ tolerations: [ours] }] },
    ],
    ['a default', { ...PLACED, tolerations: { ...LIST, default: [own] } }, {}, { tolerations: [own, ours] }],
    [
      'an inherited list',
      { ...PLACED, backup: part(PLACED) },
      { tolerations: [own], backup: {} },
      { tolerations: [own, ours], backup: { tolerations: [own, ours] } },
    ],
    [
      'a pod spec where it allows anything',
      { template: { 'x-kubernetes-preserve-unknown-fields': true } },
      { template: { spec: { containers } } },
      { template: { spec: { containers, tolerations: [ours] } } },
    ],
  ])('shows %s', async (_, schema, before, after) => {
    expect(await injected([store(before), crdOf(schema)])).toEqual([after, []]);
  });

  it.each([
    ['a feature', { backup: part(PLACED) }, {}, ['kinds-not-known']],
    [
      'a wrapper that requires more',
      { template: part(PLACED, { required: ['name'] }) },
      {},
      ['kinds-not-known'],
    ],
    ['a part that is switched off', { backup: part(PLACED) }, { backup: { enabled: false } }, []],
    ['a list by itself', { tolerations: LIST }, {}, ['unknown-kind']],
    ['a list for clusters', { tolerations: LIST, clusterAffinity: part({}) }, { tolerations: [own] }, []],
    ['a list for devices', { devices: part(PLACED) }, { devices: { tolerations: [own] } }, []],
    [
      'containers that take no list',
      { job: part({ spec: part({}) }) },
      { job: { spec: { containers } } },
      [],
    ],
  ])('leaves alone %s', async (_, schema, spec, codes) => {
    expect(await injected([crdOf(schema), store(spec)])).toEqual([spec, codes]);
  });

  it('is read in the version of each resource', async () => {
    const second = { ...store({}, 'two'), apiVersion: `${GROUP}/v2` };
    expect(await injected([crdOf(PLACED, { pod: part(PLACED) }), store({}), second])).toEqual([
      { tolerations: [ours] },
      { pod: { tolerations: [ours] } },
      [],
    ]);
  });

  it('does not show what an operator makes of a resource, so none is pinned', async () => {
    const crd = crdOf({ ...PLACED, mode: { type: 'string', enum: ['Deployment', 'DaemonSet'] } });
    const spec = { ...SET, pools: { data: { labels: { pool: 'data' } } }, runOn: 'data' };
    const [plain, daemon] = await injected([crd, store({}), store({ mode: 'DaemonSet' }, 'two')], spec);
    expect([plain.nodeSelector, daemon.nodeSelector]).toEqual([undefined, undefined]);
  });

  it('only names the kind where the spec says so, with an entry that works', async () => {
    const text = stream(crdOf({ ...PLACED, backup: part(PLACED) }), store({}));
    enter({ 'tolerate.yaml': { tolerations: [ours], runTimePods: 'name' } });
    const { output, findings } = await inject({ spec: '.', text });
    expect(output).toBe(text);
    enter({ 'tolerate.yaml': `tolerations: [ours:NoSchedule]\n${/^kinds:[^]*/m.exec(findings[0].fix)[0]}` });
    expect(objectsOf((await inject({ spec: '.', text })).output)[1].spec).toEqual({ tolerations: [ours] });
  });
});

describe('without a CRD', () => {
  it('sets a pod spec, and a list beside a selector', async () => {
    const spec = (list) => ({
      shards: [{ spec: { containers, ...(list && { tolerations: list }) } }],
      proxy: { nodeSelector: {}, tolerations: [own, ...(list ?? [])] },
    });
    expect(await injected([store(spec())])).toEqual([spec([ours]), []]);
  });

  it.each([
    ['a list by itself', { tolerations: [own] }, 'unknown-kind'],
    ['containers that may be sidecars', { containers }, 'unknown-kind'],
    [
      'the pattern of a policy',
      { match: { spec: { containers: [{ name: '*', image: '*' }] } } },
      'kinds-not-known',
    ],
  ])('only names %s', async (_, spec, code) => {
    expect(await injected([store(spec)])).toEqual([spec, [code]]);
  });
});

describe.skipIf(!tools.kustomize || !tools.helm4)('generate and verify', () => {
  const statuses = async () => (await verify()).workloads.map(({ kind, status }) => `${kind} ${status}`);

  it('learn from `crds`, for the components that say "set"', async () => {
    const p = enter({
      'crds/store.yaml': crdOf(PLACED),
      'store.yaml': store({}),
      'tolerate.yaml': {
        ...SET,
        crds: 'crds',
        components: {
          set: { manifests: 'store.yaml' },
          named: { manifests: 'store.yaml', runTimePods: 'name' },
        },
      },
    });
    const { findings } = await generate();
    expect(findings.filter(({ code }) => code === 'unknown-kind').map((each) => each.component)).toEqual([
      'named',
    ]);
    expect(p.build('generated/set')[0].spec).toEqual({ tolerations: [ours] });
  });

  it('follow a learned kind to where it is deployed', async () => {
    const p = enter({
      ...kustomization('base', [crdOf(PLACED), store({})]),
      'prod/kustomization.yaml': { namePrefix: 'prod-', resources: ['../generated/app'] },
      'tolerate.yaml': { ...SET, components: { app: { kustomize: 'base', via: 'prod' } } },
    });
    await generate();
    expect(p.build('prod').at(-1).spec).toEqual({ tolerations: [ours] });
    expect(await statuses()).toEqual(['Store ok']);
  });

  it("learn from a chart's crds folder, also when the answers are cached", async () => {
    const template = `apiVersion: ${GROUP}/v1\nkind: Store\nmetadata: {name: one}\nspec:\n  tolerations: {{ toJson .Values.store.tolerations }}\n`;
    const p = enter({
      ...chart('chart', { values: { store: { tolerations: [own] } }, templates: { store: template } }),
      'chart/crds/store.yaml': crdOf(PLACED),
      'tolerate.yaml': { ...SET, components: { app: { helm: { chart: 'chart' } } } },
    });
    await generate();
    expect(objectsOf(p.read('generated/app/values.yaml'))).toEqual([{ store: { tolerations: [own, ours] } }]);
    expect(await statuses()).toEqual(['Store ok']);
  });
});

it('refuses a file under `crds` that holds none', async () => {
  enter({
    'web.yaml': deployment('web'),
    'tolerate.yaml': { crds: ['web.yaml'], components: { app: { manifests: 'web.yaml' } } },
  });
  expect(codesOf(await failureOf(generate()))).toEqual(['wrong-source']);
});
