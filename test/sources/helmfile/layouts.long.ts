import { describe, expect, it, vi } from 'vitest';
import { generate } from '../../../src/index.js';
import { placements } from '../../support/charts.js';
import { codesOf, enter } from '../../support/library.js';
import { deployment, kustomization, stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import { fluxKustomization, helmRelease, lacksTools, listOf, OWN, shopWithWorker } from '../support.js';

const ALL = { worker: { enabled: true }, ...listOf(OWN) };
const PLAIN = { 'shop-web': 'default,a' };
const BOTH = { 'shop-web': 'own,a', 'shop-worker': 'a' };
const TWO = 'environments: {staging: {}, prod: {}}\n---\n';
const PROD_DIFFERS = `environments: {staging: {values: [shop: {}]}, prod: {values: [shop: ${JSON.stringify(ALL)}]}}\n---\n`;
const FROM_STATE = '{{ toJson .Values.shop }}';

/** One release, whose chart is seen from `way`. */
const releases = (fields = '', way = '.') =>
  `releases:\n  - name: shop\n    chart: ${way}/charts/shop\n${fields.replace(/^(?=.)/gm, '    ')}\n`;

function repository(files, select = 'all') {
  const specOf = (chosen, tolerations = ['a:NoSchedule']) => ({
    'tolerate.yaml': { tolerations, components: { apps: { select: chosen } } },
  });
  const p = enter({ ...shopWithWorker(), ...files, ...specOf(select) });
  p.exec('git', ['init', '-q']);
  const env = { ...process.env, HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' };
  const programs = [`--helm-binary=${tools.helm4}`, `--kustomize-binary=${tools.kustomize}`];
  /** The keys of each pod, as helmfile renders them. */
  function keysIn(environment, ...flags) {
    const words = ['--environment', environment, ...programs, ...flags, 'template', '--skip-deps'];
    const pods = Object.entries(placements(p.exec(tools.helmfile, words, { env })));
    return Object.fromEntries(pods.map(([name, list]) => [name, list.map(({ key }) => key).join()]));
  }
  return { ...p, keysIn, respec: (...parts) => p.write(specOf(...parts)) };
}

const LAYOUTS = {
  'a parent passes values': [
    {
      'helmfile.yaml': { helmfiles: [{ path: 'apps/shop.yaml', values: [{ shop: ALL }] }] },
      'apps/shop.yaml': releases('values: [own.yaml.gotmpl]', '..'),
      'apps/own.yaml.gotmpl': '{{ .Values | get "shop" dict | toJson }}',
    },
    { default: BOTH },
  ],
  'a parent has the environments': [
    {
      'helmfile.yaml': `${TWO}helmfiles: [apps/*.gotmpl]\n`,
      'apps/shop.yaml.gotmpl': `environments:\n  {{ .Environment.Name }}: {}\n---\n${releases('values:\n  - {{ .Environment.Name }}.yaml', '..')}`,
      'apps/staging.yaml': { replicas: 1 },
      'apps/prod.yaml': ALL,
    },
    { staging: PLAIN, prod: BOTH },
  ],
  'a parent hands on the values of its environments': [
    {
      'helmfile.yaml.gotmpl': `${PROD_DIFFERS}helmfiles:\n  - path: apps.yaml\n    values:\n      - {{ toJson .Values }}\n`,
      'apps.yaml': releases('values: [own.yaml.gotmpl]'),
      'own.yaml.gotmpl': FROM_STATE,
    },
    { staging: PLAIN, prod: BOTH },
  ],
  'a parent switches a release on': [
    {
      'helmfile.yaml': { helmfiles: [{ path: 'apps.yaml', values: [{ shop: { enabled: true } }] }] },
      'apps.yaml': `values: [shop: {enabled: false}]\n---\n${releases('condition: shop.enabled')}`,
    },
    { default: PLAIN },
  ],
  'a base has the releases': [
    {
      'helmfile.yaml': `${TWO}bases: [releases.yaml]\n`,
      'releases.yaml': releases('values:\n  - "{{ .Environment.Name }}.yaml"'),
      'staging.yaml': { replicas: 1 },
      'prod.yaml': ALL,
    },
    { staging: PLAIN, prod: BOTH },
  ],
  'a template makes the environments': [
    {
      'helmfile.yaml.gotmpl': `environments:\n  default: {}\n{{- range list "prod" }}\n  {{ . }}: {}\n{{- end }}\n---\n${releases('values:\n  - {{ .Environment.Name }}.yaml')}`,
      'default.yaml': { replicas: 1 },
      'prod.yaml': ALL,
    },
    { default: PLAIN, prod: BOTH },
  ],
  'the default environment is not declared': [
    {
      'helmfile.yaml.gotmpl': `environments: {prod: {}}\n---\n${releases('values:\n  - values/{{ .Environment.Name }}.yaml')}`,
      'values/default.yaml': ALL,
      'values/prod.yaml': { replicas: 1 },
    },
    { default: BOTH, prod: PLAIN },
  ],
  'a glob matches a template': [
    { 'helmfile.yaml': PROD_DIFFERS + releases('values: ["values/*"]'), 'values/a.yaml.gotmpl': FROM_STATE },
    { staging: PLAIN, prod: BOTH },
  ],
  'two of three environments have the same files': [
    {
      'helmfile.yaml.gotmpl': `environments: {a: {}, b: {}, prod: {}}\n---\n${releases('values:\n  - common.yaml\n{{- if eq .Environment.Name "prod" }}\n  - prod.yaml\n{{- end }}')}`,
      'common.yaml': { replicas: 1 },
      'prod.yaml': ALL,
    },
    { a: PLAIN, b: PLAIN, prod: BOTH },
  ],
  'environments share a template whose name is one too': [
    {
      'helmfile.yaml': PROD_DIFFERS + releases('values: ["{{ .Release.Name }}.yaml.gotmpl"]'),
      'shop.yaml.gotmpl': FROM_STATE,
    },
    { staging: PLAIN, prod: BOTH },
  ],
  'each environment adds to a list from an anchor': [
    {
      'helmfile.yaml': `${TWO}templates:\n  all: &all\n    missingFileHandler: Warn\n    values:\n      - common.yaml\n      - "{{ .Environment.Name }}.yaml.gotmpl"\n${releases('<<: *all')}`,
      'common.yaml': { replicas: 1 },
      'prod.yaml.gotmpl': ALL,
    },
    { staging: PLAIN, prod: BOTH },
  ],
  'each branch of an "if" has the release': [
    {
      'helmfile.yaml.gotmpl': `${TWO}releases:\n{{ if eq .Environment.Name "prod" }}\n  - name: shop\n    chart: ./charts/shop\n    values: [all.yaml.gotmpl]\n{{ else }}\n  - name: shop\n    chart: ./charts/shop\n    values: [few.yaml.gotmpl]\n{{ end }}\n`,
      'all.yaml.gotmpl': ALL,
      'few.yaml.gotmpl': { replicas: 1 },
    },
    { staging: PLAIN, prod: BOTH },
  ],
  'the name of the release has the environment in it': [
    {
      'helmfile.yaml.gotmpl': TWO + releases('values: [own.yaml]').replace('shop', '{{ .Environment.Name }}'),
      'own.yaml': listOf(OWN),
    },
    { staging: { 'staging-web': 'own,a' }, prod: { 'prod-web': 'own,a' } },
  ],
  'inline values hide the last file': [
    { 'helmfile.yaml': releases(`values: [own.yaml, ${JSON.stringify(ALL)}]`), 'own.yaml': { replicas: 1 } },
    { default: BOTH },
  ],
  'a release is under an "if" that does not hold': [
    {
      'helmfile.yaml.gotmpl': `${releases()}{{ if false }}\n  - {name: off, chart: ./charts/shop}\n{{ end }}\n`,
    },
    { default: PLAIN },
  ],
  'each environment has a kustomization for a chart': [
    {
      'helmfile.yaml.gotmpl': `${TWO}releases:\n  - name: raw\n    chart: ./raw/{{ .Environment.Name }}\n`,
      ...kustomization('raw/staging', [deployment('one')]),
      ...kustomization('raw/prod', [deployment('two')]),
    },
    { staging: { one: 'a' }, prod: { two: 'a' } },
  ],
};

describe.skipIf(lacksTools || !tools.helmfile)('select', () => {
  it.each(Object.keys(LAYOUTS))('reaches every environment, and can withdraw, where %s', async (name) => {
    const [files, wanted] = LAYOUTS[name];
    const p = repository(files);
    const before = Object.keys(files).map(p.read);
    expect((await generate()).findings.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(Object.fromEntries(Object.keys(wanted).map((each) => [each, p.keysIn(each)]))).toEqual(wanted);
    expect((await generate({ check: true })).ok).toBe(true);
    p.respec('all', []);
    await generate();
    expect(Object.keys(files).map(p.read)).toEqual(before);
  });

  it.each([
    ['namespace', { namespace: 'here' }, `namespace: here\n${releases()}`],
    ['templated namespace', { namespace: 'here' }, releases('namespace: {{ "here" }}')],
    ['labels', { labels: { tier: 'web' } }, releases('labels: {tier: web}')],
    ['common labels', { labels: { tier: 'web' } }, `commonLabels: {tier: web}\n${releases()}`],
  ])('takes a release by its %s', async (_, select, text) => {
    const p = repository({ 'helmfile.yaml.gotmpl': text }, select);
    expect([(await generate()).ok, p.keysIn('default')]).toEqual([true, PLAIN]);
  });

  it('takes the objects of a folder by the namespace of their release', async () => {
    const raw = { releases: [{ name: 'raw', namespace: 'here', chart: './raw' }] };
    const p = repository(
      { 'helmfile.yaml': raw, 'raw/web.yaml': stream(deployment('web')) },
      { namespace: 'here' },
    );
    expect([(await generate()).ok, p.keysIn('default')]).toEqual([true, { web: 'a' }]);
  });

  it('takes its line out of an environment that it no longer selects', async () => {
    const p = repository({ 'helmfile.yaml': TWO + releases() });
    await generate();
    p.respec({ cluster: 'prod' });
    expect((await generate()).ok).toBe(true);
    expect([p.keysIn('staging'), p.keysIn('prod')]).toEqual([{ 'shop-web': 'default' }, PLAIN]);
  });

  it.each([
    ['label', { labels: { stage: 'prod' } }, 'commonLabels:\n  stage: {{ .Environment.Name }}\n'],
    ['context', { cluster: 'prod' }, 'helmDefaults:\n  kubeContext: {{ .Environment.Name }}\n'],
    ['namespace', { namespace: 'prod' }, 'namespace: {{ .Environment.Name }}\n'],
  ])('keeps to its environment, where each has another %s', async (_, select, head) => {
    const files = { 'helmfile.yaml.gotmpl': TWO + head + releases('values: [own.yaml]') };
    const p = repository({ ...files, 'own.yaml': { replicas: 1 } }, select);
    expect((await generate()).ok).toBe(true);
    expect([p.keysIn('staging'), p.keysIn('prod')]).toEqual([{ 'shop-web': 'default' }, PLAIN]);
  });

  it('asks no consent for a helmfile that only starts what Flux takes over', async () => {
    repository({
      'bootstrap/helmfile.yaml.gotmpl': releases('version: {{ exec "echo" (list "1.0.0") }}', '..'),
      ...kustomization('apps', [helmRelease()]),
      'clusters/prod/apps.yaml': fluxKustomization('./apps'),
    });
    expect(await generate()).toMatchObject({ ok: true, workloads: [{ name: 'shop-web' }] });
  });

  it('takes each part once where their parent is ignored', async () => {
    const p = repository({ 'helmfile.yaml': { helmfiles: ['part.yaml'] }, 'part.yaml': releases() });
    p.write({ 'tolerate.yaml': { ...p.yaml('tolerate.yaml'), ignore: ['helmfile.yaml'] } });
    expect((await generate()).workloads).toMatchObject([{ name: 'shop-web', status: 'ok' }]);
  });

  it('tells a release in the default context from its namesake', async () => {
    const shop = { name: 'shop', chart: './charts/shop' };
    const all = [shop, { ...shop, kubeContext: 'west' }];
    repository({ 'helmfile.yaml': { helmDefaults: { kubeContext: 'east' }, releases: all } });
    expect((await generate()).workloads).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
  });

  it('gives no post-renderer to an environment that is not selected', async () => {
    const fixed = { 'charts/shop/templates/fixed.yaml': deployment('fixed') };
    const p = repository({ 'helmfile.yaml': TWO + releases(), ...fixed }, { cluster: 'prod' });
    expect((await generate()).ok).toBe(false);
    expect(p.read('helmfile.yaml')).not.toContain('postRenderer');
  });

  describe.each([
    ['a child', (name) => ({ helmfiles: [{ path: 'shared.yaml', values: [{ name }] }] })],
    ['a base', (name) => `values: [name: ${name}]\n---\nbases: [shared.yaml]\n`],
  ])('where two helmfiles share %s,', (_, rootOf) => {
    const filesWith = (key) => ({
      'east.yaml': rootOf('east'),
      'west.yaml': rootOf('west'),
      'shared.yaml': releases('values: [own.yaml.gotmpl]'),
      'own.yaml.gotmpl': `web: {tolerations: [{key: ${key}, operator: Exists, effect: NoExecute}]}\n`,
    });
    const keysOf = (p) =>
      ['east', 'west'].map((name) => p.keysIn('default', `--file=${name}.yaml`)['shop-web']);

    it('serves both if they need the same', async () => {
      const p = repository(filesWith('own'));
      expect([(await generate()).ok, (await generate({ check: true })).ok]).toEqual([true, true]);
      expect(keysOf(p)).toEqual(['own,a', 'own,a']);
    });

    it.each([
      ['their lists differ', '{{ .Values.name }}', 'all', ['east', 'west']],
      ['one is selected', 'own', { cluster: 'east' }, ['own', 'own']],
    ])('changes neither if %s', async (_, key, select, kept) => {
      const p = repository(filesWith(key), select);
      expect([codesOf(await generate()), keysOf(p)]).toEqual([expect.arrayContaining(['not-wired']), kept]);
    });
  });

  it('edits no file that another helmfile reads through valuesTemplate', async () => {
    const files = {
      'helmfile.yaml': releases('values: [common.yaml]'),
      'other/helmfile.yaml': releases('valuesTemplate: [../common.yaml]', '..'),
      'common.yaml': { replicas: 1 },
    };
    const p = repository(files, { path: 'helmfile.yaml' });
    expect((await generate()).ok).toBe(true);
    expect([p.keysIn('default'), p.keysIn('default', '--file=other/helmfile.yaml')]).toEqual([
      PLAIN,
      { 'shop-web': 'default' },
    ]);
  });

  it('wires nothing into lines that also make a release which is not selected', async () => {
    const tenants = ['a', 'b'].map((tenant) => ({ path: 'tenant.yaml.gotmpl', values: [{ tenant }] }));
    const child = releases('namespace: {{ .Values.tenant }}');
    const p = repository(
      { 'helmfile.yaml': { helmfiles: tenants }, 'tenant.yaml.gotmpl': child },
      { namespace: 'a' },
    );
    expect([codesOf(await generate()), p.read('tenant.yaml.gotmpl')]).toEqual([
      expect.arrayContaining(['not-wired']),
      child,
    ]);
  });

  it('is red for a release that only a template lists', async () => {
    repository({
      'helmfile.yaml.gotmpl': `${releases()}{{ readFile "more.txt" }}`,
      'more.txt': '  - {name: more, chart: ./charts/shop}\n',
    });
    expect((await generate()).workloads).toMatchObject([
      { name: 'more-web', status: 'failed' },
      { name: 'shop-web', status: 'ok' },
    ]);
  });

  it('writes nothing while an environment cannot be read, and quotes no variable', async () => {
    const files = {
      'helmfile.yaml': `environments: {default: {}, prod: {values: [prod.yaml.gotmpl]}}\n---\n${releases()}`,
      'prod.yaml.gotmpl': 'password: {{ requiredEnv "SHOP_PW" }}\n',
    };
    const p = repository(files);
    for (const password of ['', '*hunter2hunter2']) {
      vi.stubEnv('SHOP_PW', password);
      const result = await generate();
      expect([result.ok, p.read('helmfile.yaml')]).toEqual([false, files['helmfile.yaml']]);
      expect(JSON.stringify(result)).toContain('in the environment prod');
      expect(JSON.stringify(result)).not.toContain('hunter2');
    }
  });
});
