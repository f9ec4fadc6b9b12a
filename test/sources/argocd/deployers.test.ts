import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../../src/index.js';
import { namesOfTable, unreadFields } from '../../../src/repo/field-table.js';
import { parameterSets } from '../../../src/sources/argocd/generators.js';
import { APPLICATION_FIELDS, SET_FIELDS, SOURCE_FIELDS } from '../../../src/sources/argocd/fields.js';
import { evaluate, parametersIn, withResults } from '../../../src/sources/argocd/parameters.js';
import { chart, INFRA } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';
import { deployment, kustomization, stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import {
  DEFAULT,
  lacksTools,
  listOf,
  OWN,
  repository,
  settle,
  SETTLED,
  shop,
  shopWithWorker,
  statusesOf,
} from '../support.js';

const repoURL = 'https://git.example/self';
const specOf = (source) => ({
  project: 'default',
  destination: { namespace: 'shop' },
  source: { repoURL, ...source },
});
const application = (source, name = 'shop') => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name },
  spec: specOf(source),
});
const applicationSet = (generators, source, name = 'shop') => ({
  ...application(),
  kind: 'ApplicationSet',
  spec: { goTemplate: true, generators, template: { metadata: { name }, spec: specOf(source) } },
});
const replacesList = {
  target: { kind: 'Deployment' },
  patch: JSON.stringify([{ op: 'add', path: '/spec/template/spec/tolerations', value: [OWN] }]),
};

describe.skipIf(lacksTools)('the workloads of a folder that Argo CD deploys', () => {
  const folder = (files, app) =>
    repository(
      { manifests: 'web/objects.yaml', emit: 'in-place', ...app },
      { ...kustomization('web', [deployment('web')]), ...files },
    );
  const patched = application({ path: 'web', kustomize: { namePrefix: 'x-', patches: [replacesList] } });

  it.each([
    ['source.kustomize', { 'app.yaml': patched }],
    [
      '.argocd-source.yaml',
      {
        'app.yaml': application({ path: 'web' }),
        'web/.argocd-source-shop.yaml': { kustomize: { patches: [replacesList] } },
      },
    ],
    ['an Application that a chart renders', chart('root', { templates: { app: stream(patched) } })],
    [
      'a set with a git file generator',
      {
        'set.yaml': applicationSet([{ git: { repoURL, files: [{ path: 'teams/*.json' }] } }], {
          ...patched.spec.source,
          path: '{{ .folder }}',
        }),
        'teams/a.json': '{"folder": "web"}',
      },
    ],
  ])('fail verify where %s replaces the list', async (_, files) => {
    folder(files);
    expect((await settle()).outcome.failures).toEqual([
      expect.stringMatching(/^Deployment web lacks dedicated.* in Application shop/),
    ]);
  });

  it('fail verify until the Application deploys the overlay', async () => {
    const p = folder({ 'app.yaml': application({ path: 'web' }) }, { emit: 'overlay' });
    expect((await settle({ wire: false })).report.findings).toMatchObject([
      { code: 'missing', fix: expect.stringContaining('spec.source.path: generated/app') },
    ]);
    p.write({ 'app.yaml': application({ path: 'generated/app' }) });
    expect((await verify({ strict: true })).ok).toBe(true);
  });

  it('are not checked behind a plugin', async () => {
    folder({ 'app.yaml': application({ path: 'web', plugin: { name: 'own' } }) });
    expect(statusesOf((await settle()).report)).toEqual({ web: 'not checked' });
  });
});

describe.skipIf(lacksTools)('a chart that Argo CD deploys', () => {
  const inPlace = (object, files) =>
    repository(
      { argocd: 'app.yaml', emit: 'in-place' },
      { ...shopWithWorker(), 'app.yaml': object, ...files },
    );
  const helm = { releaseName: 'shop', valueFiles: ['{{ .name }}.yaml'] };

  it('fails verify as a "helm" source until its set reads our file', async () => {
    const set = (source) => ({
      'set.yaml': applicationSet(
        [{ git: { repoURL, directories: [{ path: 'charts/*' }] } }],
        { path: '{{ .path.path }}', ...source },
        '{{ .path.basename }}',
      ),
    });
    const p = repository({ helm: 'charts/shop' }, set());
    expect((await settle({ wire: false })).report.findings).toMatchObject([
      { code: 'missing', fix: expect.stringContaining('valueFiles') },
    ]);
    p.write(set({ helm: { valueFiles: ['../../generated/app/values.yaml'] } }));
    expect(await settle()).toMatchObject({
      upToDate: true,
      report: { ok: true, workloads: [{ status: 'ok' }] },
    });
  });

  it('is planned for every Application of a set', async () => {
    const generators = [{ list: { elements: [{ name: 'dev' }, { name: 'prod' }] } }];
    const p = inPlace(applicationSet(generators, { path: 'charts/shop', helm }, 'shop-{{ .name }}'), {
      'charts/shop/dev.yaml': {},
      'charts/shop/prod.yaml': { worker: { enabled: true } },
    });
    expect(statusesOf((await settle()).report)).toEqual({ 'shop-web': 'ok', 'shop-worker': 'ok' });
    expect(p.yaml('app.yaml').spec.template.spec.source.helm.valuesObject).toEqual({
      ...listOf(DEFAULT, INFRA),
      worker: { tolerations: [INFRA] },
    });
  });

  const withWorker = { worker: { enabled: true } };
  it.each([
    [
      'values file',
      ['$ARGOCD_APP_NAME.yaml'],
      { 'charts/shop/dev.yaml': {}, 'charts/shop/prod.yaml': withWorker },
    ],
    ['override', [], { 'charts/shop/.argocd-source-prod.yaml': { helm: { valuesObject: withWorker } } }],
  ])('is planned for an Application that has its own %s by its name alone', async (_, valueFiles, files) => {
    const generators = [{ list: { elements: [{ name: 'dev' }, { name: 'prod' }] } }];
    const source = { path: 'charts/shop', helm: { ...helm, valueFiles } };
    inPlace(applicationSet(generators, source, '{{ .name }}'), files);
    expect(statusesOf((await settle()).report)).toEqual({ 'shop-web': 'ok', 'shop-worker': 'ok' });
  });

  it('is in doubt where one Application takes its values from another repository', async () => {
    const elements = [repoURL, 'https://git.example/other'].map((url, index) => ({ url, name: `c${index}` }));
    const set = applicationSet([{ list: { elements } }], {}, '{{ .name }}');
    const chart = { repoURL, path: 'charts/shop', helm: { ...helm, valueFiles: ['$values/own.yaml'] } };
    Object.assign(set.spec.template.spec, {
      source: undefined,
      sources: [chart, { repoURL: '{{ .url }}', ref: 'values' }],
    });
    const p = inPlace(set, { 'own.yaml': {} });
    p.exec('git', ['init', '-q']);
    p.exec('git', ['remote', 'add', 'origin', repoURL]);
    expect(codesOf(await generate())).toContain('values-not-read');
  });

  it('is not edited where that would hide the list of one cluster', async () => {
    inPlace(
      applicationSet([{ clusters: {} }], {
        path: 'charts/shop',
        helm: { ...helm, valueFiles: ['for-{{ .name }}.yaml'] },
      }),
      { 'charts/shop/for-dev.yaml': {}, 'charts/shop/for-prod.yaml': listOf(OWN) },
    );
    expect(codesOf(await failureOf(generate()))).toEqual(['deployers-differ']);
  });

  it('is not proved where only the cluster knows a value', async () => {
    const fromCluster = {
      releaseName: 'shop',
      valuesObject: { web: { tolerations: [{ key: '{{ .server }}', operator: 'Exists' }] } },
    };
    const set = applicationSet([{ clusters: {} }], { path: 'charts/shop', helm: fromCluster });
    const p = inPlace(set);
    p.write({ 'tolerate.yaml': { ...p.yaml('tolerate.yaml'), vars: { server: 'a' } } });
    const { report } = await settle();
    expect([codesOf(report), statusesOf(report)]).toEqual([['one-of-many'], { 'shop-web': 'not checked' }]);
  });

  it('is read from the dry source of a hydrator', async () => {
    const { source, ...spec } = specOf({ path: 'charts/shop' });
    const p = inPlace({
      ...application(),
      spec: { ...spec, sourceHydrator: { drySource: source, syncSource: { path: 'out' } } },
    });
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(p.yaml('app.yaml').spec.sourceHydrator.drySource.helm.valuesObject).toEqual(
      listOf(DEFAULT, INFRA),
    );
  });

  it('fails verify where .argocd-source.yaml hides our list', async () => {
    inPlace(application({ path: 'charts/shop' }), {
      'charts/shop/.argocd-source.yaml': { helm: { valuesObject: listOf(OWN) } },
    });
    const { findings, report } = await settle();
    expect([findings[0].message, report.ok]).toEqual([
      expect.stringContaining('.argocd-source.yaml sets web.tolerations'),
      false,
    ]);
  });

  it('is no chart where its folder has a kustomization too', async () => {
    inPlace(application({ path: 'charts/shop' }), kustomization('charts/shop', [deployment('web')]));
    expect(codesOf(await failureOf(generate()))).toEqual(['wrong-source']);
  });
});

describe('the generators of a set', () => {
  const list = (...elements) => ({ list: { elements } });
  const setsOf = (...generators) =>
    parameterSets({ set: { kind: 'ApplicationSet', object: { spec: { generators } } } }).map((set) =>
      Object.fromEntries([...set].filter(([name]) => !name.startsWith('{'))),
    );

  it('multiply, merge and select', () => {
    const matrix = { matrix: { generators: [list({ a: '1' }, { a: '2' }), list({ b: 'of-{{ .a }}' })] } };
    expect(setsOf(matrix)).toEqual([
      { a: '1', b: 'of-1' },
      { a: '2', b: 'of-2' },
    ]);
    const merge = {
      merge: {
        mergeKeys: ['a'],
        generators: [list({ a: '1', b: 'x' }, { a: '2', b: 'x' }), list({ a: '2', b: 'y' }, { a: '3' })],
      },
    };
    expect(setsOf(merge)).toEqual([
      { a: '1', b: 'x' },
      { a: '2', b: 'y' },
    ]);
    expect(setsOf({ ...merge, selector: { matchLabels: { b: 'y' } } })).toEqual([{ a: '2', b: 'y' }]);
  });

  it('are refused past 10,000 Applications', () => {
    const many = list(...Array.from({ length: 5000 }, (_, index) => ({ index })));
    expect(() => setsOf({ matrix: { generators: [many, many] } })).toThrow('more than the limit of 10000');
  });

  it.skipIf(lacksTools).each([
    ['{{ index .path.segments 1 }}', 'Web_App'],
    ['{{ index .path.segments 1 | normalize | quote }}', '"web-app"'],
    ['{{ .absent | default "x" }}', 'x'],
    ['{{ .off | default "x" }}', 'x'],
    ['{{ if .off }}a{{ else }}b{{ end }}', 'b'],
    ['{{ .absent }}', undefined],
    ['{{ env "HOME" }}', undefined],
  ])('fill %s', (action, wanted) => {
    const given = new Map(parametersIn({ off: false, path: { segments: ['apps', 'Web_App'] } }));
    expect(evaluate(action, withResults([given], action)[0])).toBe(wanted);
  });
});

describe.skipIf(lacksTools)('what Argo CD may not apply', () => {
  const selecting = (files) => repository({ select: 'all' }, files);
  const said = async () => {
    const { ok, findings } = await generate();
    return [ok, findings.map(({ message }) => message).join('\n')];
  };

  it("is no list of a chart's own values, where a parameter sets one item of it", async () => {
    const helm = { parameters: [{ name: 'web.tolerations[0].key', value: 'set' }] };
    const generators = [{ git: { repoURL, directories: [{ path: 'charts/*' }] } }];
    const set = applicationSet(generators, { path: '{{ .path.path }}', helm }, '{{ .path.basename }}');
    selecting({ 'set.yaml': set, ...shop({}, 'charts/till') });
    expect(await said()).toEqual([false, expect.stringContaining('no value reaches')]);
  });

  it('is a doubt where its versions choose different tools', async () => {
    const app = application({});
    app.spec = { ...app.spec, source: undefined, sources: [{ repoURL, path: 'web', directory: {} }] };
    selecting({ 'app.yaml': app, ...kustomization('web', [deployment('web')]) });
    expect(await said()).toEqual([false, expect.stringContaining('as directory or as kustomize')]);
  });

  it('is a change to a set that updates no Application', async () => {
    const set = applicationSet([{ list: { elements: [{}] } }], { path: 'charts/shop' });
    selecting({
      'set.yaml': { ...set, spec: { ...set.spec, syncPolicy: { applicationsSync: 'create-only' } } },
    });
    expect(await said()).toEqual([false, expect.stringContaining('applicationsSync: create-only')]);
  });
});

it.skipIf(!tools.argocd)("has every field of Argo CD's types in its tables", () => {
  // The program holds the OpenAPI document that its server publishes.
  const program = readFileSync(tools.argocd);
  const start = program.lastIndexOf(
    '\n  "definitions": {',
    program.indexOf('"v1alpha1ApplicationSourceHelm": {'),
  );
  const { definitions } = JSON.parse(`{${program.toString('utf8', start, program.indexOf('\n}', start))}}`);
  const withEveryField = ({ $ref, properties, items }, depth = 4) =>
    $ref
      ? withEveryField(definitions[basename($ref)], depth)
      : properties && depth > 0
        ? Object.fromEntries(
            Object.entries(properties).map(([key, each]) => [key, withEveryField(each, depth - 1)]),
          )
        : items
          ? [withEveryField(items, depth)]
          : 1;
  const byType = {
    ApplicationSpec: APPLICATION_FIELDS,
    ApplicationSetSpec: SET_FIELDS,
    ApplicationSource: SOURCE_FIELDS,
  };
  for (const [type, table] of Object.entries(byType)) {
    const fields = unreadFields(withEveryField(definitions[`v1alpha1${type}`]), table);
    expect(namesOfTable(table.unread), type).toEqual(expect.arrayContaining(fields));
    expect(unreadFields({ later: 1 }, table)).toEqual(['later']);
  }
});
