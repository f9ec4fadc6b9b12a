import { describe, expect, it, vi } from 'vitest';
import { diff, explain, generate } from '../../../src/index.js';
import { chart, from, INFRA, placements, pod } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';
import { exists } from '../../support/objects.js';
import { commitAll, project, tools } from '../../support/project.js';
import {
  DEFAULT,
  lacksTools,
  listOf,
  OWN,
  repository,
  serve,
  settle,
  SETTLED,
  shop,
  statusesOf,
} from '../support.js';

const release = (fields) => ({ name: 'shop', chart: '../charts/shop', ...fields });
const helmfile = (fields, files, app, state) =>
  repository(
    { helmfile: 'env/helmfile.yaml', ...app },
    { 'env/helmfile.yaml': { releases: [release(fields)], ...state }, ...files },
  );
const OURS = '../generated/app/values.yaml';

describe.skipIf(lacksTools || !tools.helmfile)('a helmfile release', () => {
  it('gets the same values file before and after it lists it', async () => {
    const p = helmfile({ values: [listOf(OWN)] });
    const { wiring, report } = await settle({ wire: false });
    expect([wiring[0].line, codesOf(report)]).toEqual([expect.stringContaining(OURS), ['missing']]);
    p.write({ 'env/helmfile.yaml': { releases: [release({ values: [listOf(OWN), OURS] })] } });
    expect(await settle()).toMatchObject({ upToDate: true, outcome: SETTLED, report: { findings: [] } });
    expect(p.yaml('generated/app/values.yaml')).toEqual(listOf(OWN, INFRA));
  });

  it('has its .gotmpl values rendered for the environment, with stubs for absent secrets', async () => {
    const fields = { values: ['own.yaml.gotmpl', OURS], secrets: ['../secrets/shop.yaml'] };
    const p = repository(
      { helmfile: { path: 'env', environment: 'prod' }, helm: { stubs: { password: 'hunter2' } } },
      {
        'env/helmfile.yaml.gotmpl': `environments: {prod: {values: [key: prod]}}\n---\nreleases: [${JSON.stringify(release(fields))}]`,
        'env/own.yaml.gotmpl':
          'web: {tolerations: [{key: {{ .Values.key }}, operator: Exists, effect: NoSchedule}]}',
        ...shop({ secret: '# {{ required "a password" .Values.password }}' }),
      },
    );
    const result = await settle();
    expect([codesOf(result), result.ok]).toEqual([['values-not-read'], false]);
    expect(p.yaml('generated/app/values.yaml')).toEqual(listOf(exists('prod'), INFRA));
  });

  it('is edited in its last plain values file, and can withdraw', async () => {
    const files = { 'env/a.yaml': listOf(OWN), 'env/b.yaml': 'b: 1 # mine\n', 'env/c.yaml.gotmpl': 'c: 1' };
    const p = helmfile({ values: ['a.yaml', 'b.yaml', 'c.yaml.gotmpl'] }, files, { emit: 'in-place' });
    const before = p.snapshot('env');
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(p.yaml('env/b.yaml')).toEqual({ b: 1, ...listOf(OWN, INFRA) });
    p.respec({ tolerations: [] });
    await generate();
    expect(p.snapshot('env')).toEqual(before);
  });

  it('has an empty values file edited with regard to the templates after it', async () => {
    const files = { 'env/a.yaml': '', 'env/b.yaml.gotmpl': listOf(OWN) };
    const p = helmfile({ values: ['a.yaml', 'b.yaml.gotmpl'] }, files, { emit: 'in-place' });
    expect((await generate()).findings[0].message).toMatch(
      /b.yaml.gotmpl sets web.tolerations with a higher/,
    );
    expect(p.read('env/a.yaml')).toBe('');
  });

  it('is judged with each of its apiVersions', async () => {
    const apiVersions = ['a.example/v1', 'b.example/v1'];
    const guarded = `{{ if .Capabilities.APIVersions.Has "a.example/v1" }}\n${pod('new', from('.Values.web.tolerations'))}{{ end }}`;
    helmfile({}, shop({ guarded }), { helm: { apiVersions } });
    expect(statusesOf(await generate())).toEqual({ new: 'ok', 'shop-web': 'ok' });
  });

  it('is judged by helmfile itself, with its dependencies and its patches', async () => {
    const till = chart('charts/till', { templates: { till: pod('till', from('.Values.tolerations')) } });
    const dependencies = [{ chart: '../charts/till', version: '1.0.0' }];
    const pods = { template: { spec: { tolerations: [OWN] } } };
    const strategicMergePatches = [
      { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'shop-web' }, spec: pods },
    ];
    helmfile({ values: [OURS], dependencies, strategicMergePatches }, till);
    const temporary = project();
    vi.stubEnv('TMPDIR', temporary.dir);
    const { report } = await settle();
    expect(temporary.snapshot()).toEqual({});
    expect(statusesOf(report)).toEqual({ 'shop-web': 'failed', till: 'ok' });
    expect(report.findings).toMatchObject([
      { code: 'missing', fix: expect.stringContaining('strategicMergePatches') },
    ]);
  });

  it('may have dependencies, and list our values before they are written', async () => {
    const till = chart('charts/till', { templates: { till: pod('till', from('.Values.tolerations')) } });
    const dependencies = [{ chart: './charts/till', version: '1.0.0' }];
    const fields = { chart: './charts/shop', values: ['generated/app/values.yaml'], dependencies };
    repository({ helmfile: 'helmfile.yaml' }, { ...till, 'helmfile.yaml': { releases: [release(fields)] } });
    expect(statusesOf((await settle()).report)).toEqual({ 'shop-web': 'ok', till: 'ok' });
  });

  it('takes its defaults from the helmfile, and keeps its place after a glob that matches nothing', async () => {
    const files = {
      'env/own.yaml.gotmpl': listOf(OWN),
      'charts/shop/values.schema.json': '{"required": ["absent"]}',
    };
    const state = { missingFileHandler: 'Warn', helmDefaults: { skipSchemaValidation: true } };
    const p = helmfile({ values: ['none/*.yaml', 'own.yaml.gotmpl', 'gone.yaml', OURS] }, files, {}, state);
    expect(statusesOf((await settle()).report)).toEqual({ 'shop-web': 'ok' });
    expect(p.yaml('generated/app/values.yaml')).toEqual(listOf(OWN, INFRA));
  });

  it('is rendered with "set"', async () => {
    const set = [
      { name: 'a', value: 'x,y' },
      { name: 'b', values: [1, 2] },
    ];
    helmfile(
      { set },
      shop({
        web: pod('{{ .Values.a | replace "," "." }}-{{ len .Values.b }}', from('.Values.web.tolerations')),
      }),
    );
    expect((await explain()).workloads[0].name).toBe('x.y-2');
  });

  it('fails verify when later values hide ours', async () => {
    helmfile({ values: [OURS, listOf(OWN)] });
    const result = await settle({ wire: false });
    expect([codesOf(result), result.report.ok]).toEqual([['list-hidden', 'unreached'], false]);
  });

  it('is read without fetching its chart, and hooks write nothing beside the helmfile', async () => {
    const hooks = [{ events: ['prepare'], command: 'touch', args: ['hooked', 'below/hooked'] }];
    const state = { hooks, repositories: [{ name: 'far', url: await serve(), oci: true }] };
    const p = helmfile(
      { chart: 'far/shop', hooks, forceNamespace: 'shop' },
      { 'env/below/kept': '' },
      { helm: { chart: 'charts/shop' } },
      state,
    );
    await generate();
    expect(Object.keys(p.snapshot('env'))).toEqual(['below/kept', 'helmfile.yaml']);
    expect(p.yaml('generated/app/values.yaml')).toEqual(listOf(DEFAULT, INFRA));
  });

  it('is chosen by name in helmfile.d, with paths from its own file', async () => {
    const files = {
      'helmfile.d/a.yaml': { releases: [release({ name: 'till', values: ['../gone.yaml'] })] },
      'helmfile.d/b.yaml': {
        releases: [release({ namespace: 'shop', values: ['../own.yaml.gotmpl', OURS] })],
      },
      'own.yaml.gotmpl': listOf(OWN),
    };
    repository({ helmfile: '.' }, files);
    expect((await failureOf(generate())).message).toMatch(/more than one release: .*shop\/shop/);
    const p = repository({ helmfile: { path: 'helmfile.d', name: 'shop/shop' } }, files);
    await generate();
    expect(p.yaml('generated/app/values.yaml')).toEqual(listOf(OWN, INFRA));
  });

  it.each([
    ['not-found', { values: ['gone.yaml'] }, {}],
    ['wrong-source', { chart: '.' }, {}],
    ['missing-key', {}, { emit: 'in-place' }],
    ['wrong-source', {}, { helmfile: { path: 'env', environment: 'nowhere' } }],
    ['source-failed', { valuez: [] }, {}],
  ])('gets the error %s', async (code, fields, app) => {
    helmfile(fields, {}, app);
    expect(codesOf(await failureOf(generate()))).toEqual([code]);
  });

  it('needs helmfile', () => {
    const { status, stderr } = helmfile().run(['generate'], {
      env: { TOLERATE_HELMFILE: '/nowhere/helmfile' },
    });
    expect([status, stderr]).toEqual([3, expect.stringContaining('TOLERATE_HELMFILE')]);
  });
});

describe.skipIf(lacksTools || !tools.helmfile)('what helmfile installs', () => {
  const selecting = (state) => repository({ select: 'all' }, { 'env/helmfile.yaml': state });
  const podsOf = (p, ...flags) =>
    placements(p.exec(tools.helmfile, ['-f', 'env/helmfile.yaml', '-b', tools.helm4, 'template', ...flags]));

  it('is compared with the last commit, with no values file and with our post-renderer', async () => {
    const p = selecting({ releases: [release()] }).write({
      'charts/shop/templates/fixed.yaml': pod('fixed'),
    });
    commitAll(p);
    const restarts = ['fixed', 'shop-web'].map((name) => ({ name, effect: 'restarts' }));
    expect((await generate()).changes).toMatchObject(restarts);
    expect(await diff()).toMatchObject({ workloads: restarts, findings: [] });
  });

  it('is named at its line, with an entry that accepts no other release', async () => {
    const broken = (name) => release({ name, values: [{ web: 'no map' }] });
    const p = selecting({ releases: [release(), broken('till')] });
    const lines = p.read('env/helmfile.yaml').split('\n');
    const [{ at, accept }] = (await generate()).findings.filter((each) => each.accept);
    expect(lines[at.line - 1]).toContain('name: till');
    p.respec({ accept: [{ ...accept, because: 'it is known' }] });
    expect((await generate()).ok).toBe(true);
    p.write({ 'env/helmfile.yaml': { releases: [release(), broken('till'), broken('late')] } });
    expect((await generate()).findings.filter((each) => each.accept)).toMatchObject([
      { component: 'app/late' },
    ]);
  });

  it("quotes helmfile's refusal once for all releases", () => {
    const p = selecting({ releases: [release({ mistake: 1 }), release({ name: 'till' })] });
    expect(p.run(['generate']).stderr.match(/helmfile cannot read/g)).toHaveLength(1);
  });

  it('is one release for each context', async () => {
    const p = selecting({
      releases: [
        release({ kubeContext: 'a', labels: { at: 'a' }, values: [listOf(OWN)] }),
        release({ kubeContext: 'b', labels: { at: 'b' } }),
      ],
    });
    expect((await generate()).ok).toBe(true);
    expect([podsOf(p, '-l', 'at=a'), podsOf(p, '-l', 'at=b')]).toEqual([
      { 'shop-web': [OWN, INFRA] },
      { 'shop-web': [DEFAULT, INFRA] },
    ]);
  });

  it('has in each context what its own .gotmpl values give it', async () => {
    const inContext = (at) => release({ kubeContext: at, labels: { at }, values: [`${at}.yaml.gotmpl`] });
    const p = selecting({ releases: [inContext('a'), inContext('b')] });
    p.write({ 'env/a.yaml.gotmpl': listOf(exists('a')), 'env/b.yaml.gotmpl': listOf(exists('b')) });
    expect((await generate()).ok).toBe(true);
    expect(podsOf(p, '-l', 'at=a')).toEqual({ 'shop-web': [exists('a'), INFRA] });
    expect(podsOf(p, '-l', 'at=b')).toEqual({ 'shop-web': [exists('b'), INFRA] });
  });

  it.each([
    ['--set web.tolerations[0].key=set', true, 'post-rendered'],
    ['--values more.yaml', false, 'not-checked'],
  ])('has the syncArgs %s', async (syncArgs, ok, code) => {
    selecting({ helmDefaults: { syncArgs: [syncArgs] }, releases: [release()] });
    const result = await generate();
    expect([result.ok, codesOf(result)]).toEqual([ok, expect.arrayContaining([code])]);
  });
});
