import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../../src/index.js';
import { writeFileSync } from 'node:fs';
import {
  fluxKustomization,
  helmRelease,
  lacksTools,
  listOf,
  OWN,
  repository,
  shop,
  shopWithWorker,
  statusesOf,
  valuesPatch,
} from '../../sources/support.js';
import { from, INFRA, pod } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';
import { deployment, kustomization } from '../../support/objects.js';
import { objectsOf, tools } from '../../support/project.js';
import { fluxBuild, keysOf } from './support.js';

const job = (annotations) => ({
  ...deployment('seed'),
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'seed', annotations },
});

describe.skipIf(lacksTools)('a plain Job', () => {
  const withJob = ({ annotations, spec, workloads }) =>
    repository(
      { manifests: 'apps/objects.yaml', emit: 'in-place', workloads },
      {
        ...kustomization('apps', [deployment('web'), job(annotations)]),
        'clusters/a.yaml': fluxKustomization('./apps', spec),
      },
    );

  it('is left alone, and has a row', async () => {
    const p = withJob({});
    expect(await generate()).toMatchObject({
      ok: true,
      workloads: [{ name: 'web' }, { name: 'seed', skipped: true }],
    });
    expect(['web', 'seed'].map((name) => keysOf(p.build('apps'), name))).toEqual([['dedicated'], []]);
  });

  it.each([
    { annotations: { 'kustomize.toolkit.fluxcd.io/force': 'Enabled' } },
    { annotations: { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' } },
    { spec: { force: true } },
    { workloads: [{ match: { name: 'seed' } }] },
    { workloads: [{ match: { kind: 'Job' } }] },
  ])('is placed with %j', async (how) => {
    const p = withJob(how);
    expect([(await generate()).findings, keysOf(p.build('apps'), 'seed')]).toEqual([[], ['dedicated']]);
  });

  it('of a chart is placed only where each release names it anew', async () => {
    const template = (name, value) => pod(name, from(value), { kind: 'Job' });
    const p = repository(
      { helm: 'charts/shop' },
      shop({
        a: template('seed', '.Values.seedTolerations'),
        b: template('"run-{{ .Release.Revision }}"', '.Values.runTolerations'),
      }),
    );
    expect((await generate()).ok).toBe(true);
    expect(p.pods(p.read('generated/app/values.yaml'))).toMatchObject({ seed: [], 'run-1': [INFRA] });
  });

  it('does not lose the entries of an earlier run unasked', async () => {
    const p = withJob({ workloads: [{ match: { kind: 'Job' } }] });
    await generate();
    p.respec({ components: { app: { manifests: 'apps/objects.yaml', emit: 'in-place' } } });
    expect([codesOf(await generate()), keysOf(p.build('apps'), 'seed')]).toEqual([
      ['immutable-job'],
      ['dedicated'],
    ]);
  });
});

describe.skipIf(lacksTools)('a value that only the cluster knows', () => {
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'hidden' }] };
  const extra = (test) => ({ extra: `{{ if ${test} }}\n${pod('extra')}{{ end }}` });
  const statusWith = async (spec, files) => {
    repository(
      { flux: 'apps/objects.yaml', emit: 'in-place' },
      {
        ...files,
        ...kustomization('apps', [helmRelease(spec)]),
        'clusters/a.yaml': fluxKustomization('./apps', { postBuild }),
      },
    );
    return statusesOf(await generate())['shop-web'];
  };
  const targeting = (targetPath) => ({ valuesFrom: [{ kind: 'Secret', name: 'hidden', targetPath }] });

  it.each([
    ['a host name', { values: { host: 'shop.${domain}', port: '${port}' } }],
    ['a password', targeting('login.password')],
  ])('leaves the pod ok where it is %s', async (_, spec) => {
    expect(await statusWith(spec)).toBe('ok');
  });

  it.each([
    ['a switch', targeting('worker.enabled'), shopWithWorker()],
    ['a switch with a default', { values: { worker: { enabled: '${worker:=false}' } } }, shopWithWorker()],
    ['a list', targeting('web.tolerations')],
    ['a mapping', { values: { web: '${web}' } }, shop({ web: pod('shop-web') })],
    ['a word that the chart knows', { values: { mode: '${mode}' } }, shop(extra('eq .Values.mode "ha"'))],
    ['one of a pair', { values: { a: '${a}', b: '${b}' } }, shop(extra('and .Values.a (not .Values.b)'))],
    ['a count', targeting('replicas'), shop(extra('gt (int .Values.replicas) 1'))],
  ])('is a doubt where it is %s', async (_, spec, files) => {
    expect(await statusWith(spec, files)).toBe('not checked');
  });
});

describe.skipIf(lacksTools)('a pod whose deployer may be unread', () => {
  const broken = (path) =>
    `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  path: ${path}\n  x: [\n`;
  const holder = (path) => ({
    apiVersion: 'example.com/v1',
    kind: 'Bundle',
    metadata: { name: 'b' },
    spec: { objects: [fluxKustomization(path)] },
  });
  const statusWith = async (files, prepare) => {
    const p = repository(
      { manifests: 'apps/objects.yaml', emit: 'in-place' },
      {
        ...kustomization('apps', [deployment('web')]),
        ...kustomization('other', []),
        'clusters/a.yaml': fluxKustomization('./apps'),
        ...files,
      },
    );
    prepare?.(p);
    return statusesOf(await generate()).web;
  };

  it.each([
    ['does not parse', { 'clusters/b.yaml': broken('./apps') }],
    [
      'has a kustomization that does not parse',
      { 'clusters/b.yaml': fluxKustomization('./b', {}, 'b'), 'b/kustomization.yaml': 'resources: [../apps' },
    ],
    ['is held by an unknown kind', { 'clusters/b.yaml': holder('./apps') }],
    [
      'is Terraform',
      {
        'main.tf':
          'resource "kubectl_manifest" "web" {\n  yaml_body = file("${path.module}/apps/objects.yaml")\n}\n',
      },
    ],
    [
      'is UTF-16',
      {},
      (p) => writeFileSync(p.path('clusters/b.yaml'), '\uFEFFkind: Kustomization', 'utf16le'),
    ],
  ])('is not checked where a second one %s', async (_, files, prepare) => {
    expect(await statusWith(files, prepare)).toBe('not checked');
  });

  it.each([broken('./other'), holder('./other')])('is ok where that deploys another folder', async (file) => {
    expect(await statusWith({ 'clusters/b.yaml': file })).toBe('ok');
  });

  it.each([
    [
      'main.tf.json',
      JSON.stringify({ resource: { helm_release: { shop: { chart: '${path.module}/charts/shop' } } } }),
    ],
    ['main.tf', 'resource "helm_release" "any" {\n  chart = local.chart\n}\n'],
    [
      'addon.yaml',
      {
        apiVersion: 'example.com/v1',
        kind: 'Addon',
        metadata: { name: 'a' },
        spec: { repoURL: 'oci://x', chartName: 'shop' },
      },
    ],
  ])('is not checked where %s may install its chart, which audit lists', async (file, content) => {
    const p = repository({ helm: 'charts/shop' }, { [file]: content });
    expect(statusesOf(await generate())).toEqual({ 'app-web': 'not checked' });
    expect(p.run(['audit'])).toMatchObject({ status: 1, stdout: expect.stringContaining(file) });
  });
});

describe.skipIf(lacksTools)('the gate', () => {
  it.skipIf(!tools.flux)("follows a Flux Kustomization's own patch with one of its own", async () => {
    const p = repository(
      { flux: 'apps' },
      {
        ...kustomization('apps', [helmRelease()]),
        'clusters/a.yaml': fluxKustomization('./apps', { patches: [valuesPatch(listOf(OWN))] }),
      },
    );
    const before = p.read('clusters/a.yaml');
    expect((await generate()).ok).toBe(true);
    expect(fluxBuild(p, 'apps', 'clusters/a.yaml')[0].spec.values).toEqual(listOf(OWN, INFRA));
    expect([(await generate({ check: true })).ok, (await verify()).ok]).toEqual([true, true]);
    p.respec({ tolerations: [] });
    await generate();
    expect([p.read('clusters/a.yaml'), p.exists('generated/app')]).toEqual([before, false]);
  });

  it('names the line of a template that prints no value, and writes no patch for Argo CD', async () => {
    const source = { repoURL: 'https://git.example/repo', path: 'charts/shop' };
    const application = {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: 'shop' },
      spec: { source, destination: {} },
    };
    const p = repository(
      { helm: 'charts/shop' },
      { ...shop({ fixed: pod('fixed') }), 'app.yaml': application },
    );
    const [{ code, fix }] = (await generate()).findings;
    expect([code, fix]).toEqual([
      'unreached',
      expect.stringMatching(/at charts\/shop\/templates\/fixed.yaml:\d+ /),
    ]);
    expect([fix.includes('--post-renderer'), p.exists('generated/app/post-render')]).toEqual([false, false]);
  });

  it('fails while one overlay lacks the output, though nothing is known to deploy it', async () => {
    const overlay = (components) => ({ resources: ['../base'], components });
    const p = repository(
      { kustomize: 'base', emit: 'component' },
      {
        ...kustomization('base', [deployment('web')]),
        'dev/kustomization.yaml': overlay(['../generated/app']),
        'prod/kustomization.yaml': overlay(),
      },
    );
    expect([(await generate({ wire: false })).ok, (await verify()).ok]).toEqual([false, false]);
    expect([(await generate()).ok, keysOf(p.build('prod'))]).toEqual([true, ['dedicated']]);
  });

  it('reports the others where one chart does not render', async () => {
    const components = { app: { helm: 'charts/shop' }, web: { manifests: 'web.yaml', emit: 'in-place' } };
    const p = repository(
      {},
      { ...shop({ bad: '{{ fail "no" }}' }), 'web.yaml': deployment('web') },
      { components },
    );
    expect(await verify()).toMatchObject({
      ok: false,
      failed: [{ component: 'app' }],
      workloads: [{ name: 'web', status: 'failed' }, { status: 'not checked' }],
    });
    expect(p.run(['generate', '--check'])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('+++ b/web.yaml'),
    });
    expect(codesOf(await failureOf(generate()))).toEqual(['source-failed']);
  });

  it('writes no selector for a pool whose taint the pod does not tolerate', async () => {
    const top = {
      pools: { infra: { labels: { pool: 'a' }, taints: ['pool=a:NoSchedule'] } },
      runOn: 'infra',
    };
    const p = repository(
      { manifests: 'web.yaml', emit: 'in-place', mode: 'replace' },
      { 'web.yaml': deployment('web') },
      top,
    );
    expect([codesOf(await generate()), objectsOf(p.read('web.yaml'))]).toEqual([
      ['pinned-without-toleration'],
      [deployment('web')],
    ]);
  });

  it.each([
    [{}, 'not checked'],
    [{ postBuild: { substitute: { pool: 'a' } } }, 'ok'],
  ])('judges a placeholder by its deployer: %j', async (spec, status) => {
    repository(
      { manifests: 'apps/objects.yaml', emit: 'in-place', tolerations: ['pool=${pool}:NoSchedule'] },
      { ...kustomization('apps', [deployment('web')]), 'clusters/a.yaml': fluxKustomization('./apps', spec) },
    );
    const result = await generate();
    expect([statusesOf(result).web, result.findings.length]).toEqual([status, status === 'ok' ? 0 : 1]);
  });

  it('leaves no rule for make after a run that fails', async () => {
    const p = repository({ helm: 'charts/shop' }, shop({ fixed: pod('fixed') }));
    expect([(await generate({ depfile: 'rules.d' })).ok, p.exists('rules.d')]).toEqual([false, false]);
  });
});
