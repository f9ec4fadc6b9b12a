import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { explain, generate, verify } from '../../../src/index.js';
import { INFRA, pod } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';
import { equal, kustomization } from '../../support/objects.js';
import {
  built,
  DEFAULT,
  deploy,
  lacksTools,
  listOf,
  OWN,
  repository,
  serve,
  settle,
  SETTLED,
  shop,
} from '../support.js';

const local = (helm) => ({ repoURL: 'https://git.example/self', path: 'charts/shop', ...(helm && { helm }) });
const application = (spec) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'shop', namespace: 'argocd' },
  spec: { project: 'default', destination: { namespace: 'shop' }, ...spec },
});
const applicationSet = (helm, spec = {}) => ({
  ...application(),
  kind: 'ApplicationSet',
  spec: {
    generators: [{ clusters: {} }],
    template: { metadata: { name: 'shop' }, spec: application({ source: local(helm) }).spec },
    ...spec,
  },
});
const accepting = (...codes) => ({ accept: codes.map((code) => ({ code, because: 'It was looked into.' })) });

const inPlace = (object, files, app, top) =>
  repository(
    { argocd: 'apps/app.yaml', emit: 'in-place', ...app },
    { 'apps/app.yaml': object, ...files },
    top,
  );
const withHelm = (helm, ...rest) => inPlace(application({ source: local(helm) }), ...rest);
const helmIn = (p) => p.yaml('apps/app.yaml').spec.source.helm;
const own = JSON.stringify(listOf(OWN));

describe.skipIf(lacksTools)('an Application', () => {
  it.each([
    ['nothing', undefined, 'valuesObject', DEFAULT],
    ['valuesObject', { valuesObject: listOf(OWN) }, 'valuesObject', OWN],
    ['values', { values: own }, 'values', OWN],
    ['both', { values: own, valuesObject: { a: 1 } }, 'valuesObject', DEFAULT],
  ])('with %s is patched where Argo CD reads', async (_, helm, key, kept) => {
    const files = { ...kustomization('apps', [application({ source: local(helm) })]), ...deploy('apps') };
    const p = repository({ argocd: 'apps', via: 'deploy' }, files);
    expect((await settle()).outcome).toEqual(SETTLED);
    const result = built(p, 'deploy', 'Application').spec.source.helm;
    expect(Object.keys(result).sort()).toEqual(Object.keys(helm ?? { valuesObject: 1 }));
    expect(p.pods(result[key])).toEqual({ 'shop-web': [kept, INFRA] });
  });

  it.each(['apps', 'apps/objects.yaml'])(
    'in %s keeps its string as typed, and withdraws from it after an edit',
    async (argocd) => {
      const typed = (replicas) =>
        application({ source: local({ values: `# mine\nweb:\n\n  replicas: ${replicas}  # why\n` }) });
      const p = repository({ argocd, emit: 'in-place' }, kustomization('apps', [typed(1)]));
      const before = p.read('apps/objects.yaml');
      expect((await settle()).outcome).toEqual(SETTLED);
      p.write({ 'apps/objects.yaml': p.read('apps/objects.yaml').replace('replicas: 1', 'replicas: 2') });
      p.respec({ tolerations: [] });
      await generate();
      expect(p.read('apps/objects.yaml')).toBe(before.replace('replicas: 1', 'replicas: 2'));
    },
  );

  it('keeps the last line break of its string through a Component', async () => {
    const values = 'web: {tolerations: []}\nscript: |\n  run\n';
    const files = {
      ...kustomization('apps', [application({ source: local({ values }) })]),
      ...deploy('apps'),
    };
    const p = repository({ argocd: 'apps' }, files);
    await generate();
    expect(parse(built(p, 'deploy', 'Application').spec.source.helm.values).script).toBe('run\n');
  });

  it.each(['a: 1', '', own])('withdraws from the one-line string %j', async (values) => {
    const p = withHelm({ values });
    const before = p.read('apps/app.yaml');
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(parse(helmIn(p).values).web.tolerations).toContainEqual(INFRA);
    p.respec({ tolerations: [] });
    await generate();
    expect(p.read('apps/app.yaml')).toBe(before);
  });

  it.each(['prod.yaml', '/charts/shop/prod.yaml', 'pr*.yaml'])(
    'keeps the list in the value file %s',
    async (file) => {
      const p = withHelm(
        { valueFiles: [file, 'gone.yaml'], ignoreMissingValueFiles: true },
        { 'charts/shop/prod.yaml': own },
      );
      expect(await settle()).toMatchObject({ findings: [], outcome: SETTLED });
      expect(helmIn(p).valuesObject).toEqual(listOf(OWN, INFRA));
    },
  );

  it('reads $ref files, and gives the same values file once that is listed', async () => {
    const repoURL = `http://${await serve()}`;
    const remote = (...valueFiles) => ({
      repoURL,
      chart: 'shop',
      helm: { valueFiles },
    });
    const object = (...files) =>
      application({ sources: [{ repoURL: 'x', ref: 'git' }, remote('$git/own.yaml', ...files)] });
    const p = inPlace(object(), { 'own.yaml': own }, { emit: 'values', helm: { chart: 'charts/shop' } });
    const { wiring, report } = await settle({ wire: false });
    expect([wiring[0].line, codesOf(report)]).toEqual([
      expect.stringContaining('$git/generated/app/values.yaml'),
      ['missing'],
    ]);
    p.write({ 'apps/app.yaml': object('$git/generated/app/values.yaml') });
    expect(await settle()).toMatchObject({ upToDate: true, outcome: SETTLED, report: { findings: [] } });
    expect(p.yaml('generated/app/values.yaml')).toEqual(listOf(OWN, INFRA));
  });

  it('hands parameters to helm as Argo CD does', async () => {
    const name =
      '{{ .Release.Name }}-{{ kindOf .Values.a }}-{{ kindOf .Values.b }}-{{ .Values.c | replace "," "." }}-{{ .Values.d }}';
    const parameters = [
      { name: 'a', value: 'true' },
      { name: 'b', value: 'true', forceString: true },
      { name: 'c', value: 'x,$ARGOCD_APP_NAMESPACE' },
    ];
    const helm = { releaseName: 'till', parameters, fileParameters: [{ name: 'd', path: 'd.txt' }] };
    withHelm(helm, { ...shop({ web: pod(name) }), 'charts/shop/d.txt': 'file' });
    expect((await explain()).workloads[0].name).toBe('till-bool-string-x.shop-file');
  });

  it.each([
    ['a parameter', { parameters: [{ name: 'web.tolerations[0].key', value: 'own' }] }, 'in-place'],
    ['values', { values: own }, 'values'],
  ])('warns that %s would hide our list', async (_, helm, emit) => {
    withHelm(helm, {}, { emit });
    expect(codesOf(await generate())).toContain('list-hidden');
  });

  it('fails verify for a pod that no value reaches, but not for a test', async () => {
    withHelm(undefined, shop({ fixed: pod('fixed'), test: pod('smoke', '', { kind: 'Pod', hook: 'test' }) }));
    const { findings } = (await settle()).report;
    expect(findings).toMatchObject([
      { severity: 'error', message: /fixed/, fix: expect.stringContaining('no post-renderer') },
    ]);
  });

  it.each([
    ['wrong-source', { source: { path: 'apps' } }],
    ['not-found', { source: local({ valueFiles: ['gone.yaml'] }) }],
    ['unresolved-reference', { sources: [local({ valueFiles: ['$nobody/a.yaml'] })] }],
    ['unresolved-reference', { source: { path: 'elsewhere', helm: {} } }],
    ['wrong-source', { sources: [local(), { chart: 'other' }] }],
    ['wrong-type', { source: local({ values: '- a' }) }],
  ])('gets the error %s', async (code, spec) => {
    inPlace(application(spec));
    expect((await failureOf(generate())).diagnostics).toMatchObject([
      { code, at: { file: 'apps/app.yaml' } },
    ]);
  });
});

describe.skipIf(lacksTools)('an ApplicationSet', () => {
  const helmOf = (p) => p.yaml('apps/app.yaml').spec.template.spec.source.helm;

  it('is edited around parameters that YAML cannot read, and says what is not proved', async () => {
    const values =
      'cluster: {{name}}\nweb:\n  tolerations:\n    - {key: pool, value: {{metadata.labels.pool}}}\n';
    const p = inPlace(applicationSet({ values, valueFiles: ['{{name}}.yaml'] }));
    expect(codesOf(await verify())).toEqual(['missing', 'values-not-read', 'unknown-parameter']);
    p.respec(accepting('values-not-read', 'unknown-parameter'));
    expect(await settle()).toMatchObject({ outcome: SETTLED, workloads: [{ status: 'accepted' }] });
    expect(helmOf(p).values).toContain(`${values}    - `);
  });

  it('takes parameters from a list, and names an Application that cannot be rendered', async () => {
    const generators = [{ list: { elements: [{ env: 'dev' }, { env: 'prod' }] } }];
    const object = applicationSet({ valueFiles: ['{{ .env }}.yaml'] }, { generators, goTemplate: true });
    const p = inPlace(object, { 'charts/shop/prod.yaml': own });
    expect((await generate()).findings).toMatchObject([
      { code: 'not-checked', message: expect.stringContaining('dev.yaml') },
    ]);
    expect(helmOf(p).valuesObject).toEqual(listOf(OWN, INFRA));
  });

  it('keeps a parameter in an entry that a Component has to repeat', async () => {
    const object = applicationSet({ valuesObject: listOf(OWN, equal('pool', '{{pool}}')) });
    const files = { ...kustomization('apps', [object]), ...deploy('apps') };
    const p = repository({ argocd: 'apps', via: 'deploy', remove: ['own'] }, files, {
      vars: { pool: 'blue' },
      ...accepting('one-of-many'),
    });
    expect((await settle()).outcome).toEqual(SETTLED);
    const { valuesObject } = built(p, 'deploy', 'ApplicationSet').spec.template.spec.source.helm;
    expect(valuesObject).toEqual(listOf(equal('pool', '{{pool}}'), INFRA));
  });

  it('with logic in its values is not edited, but can have a values file', async () => {
    const object = applicationSet(
      { values: '{{- if .big }}\na: 1\n{{- else }}\na: 2\n{{- end }}\n' },
      { goTemplate: true },
    );
    inPlace(object);
    expect(codesOf(await failureOf(generate()))).toEqual(['cannot-edit']);
    const p = inPlace(object, {}, { emit: 'values' });
    expect([codesOf(await generate()), p.exists('generated')]).toEqual([['values-not-read'], false]);
    p.respec(accepting('values-not-read'));
    expect((await settle()).outcome).toEqual(SETTLED);
  });
});
