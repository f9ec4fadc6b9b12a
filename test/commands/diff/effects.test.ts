import { describe, expect, it } from 'vitest';
import { diff, generate, renderDiff } from '../../../src/index.js';
import {
  fluxKustomization,
  helmRelease,
  lacksTools,
  listOf,
  OWN,
  repository,
  valuesPatch,
} from '../../sources/support.js';
import { INFRA } from '../../support/charts.js';
import { codesOf, enter, failureOf } from '../../support/library.js';
import { deployment, stream, workload } from '../../support/objects.js';
import { commitAll, project } from '../../support/project.js';
import { changing, withSpec } from './support.js';

describe('diff', () => {
  const all = (pod) => [
    workload('CronJob', 'report', pod),
    deployment('api', pod),
    workload('StatefulSet', 'store', pod),
    withSpec(workload('DaemonSet', 'agent', pod), { updateStrategy: { type: 'OnDelete' } }),
    workload('Job', 'once', pod),
  ];

  it('needs no spec, puts what needs care first, and touches nothing', async () => {
    const p = changing(
      [
        ...all(),
        deployment('web', { tolerations: [OWN] }),
        deployment('old'),
        deployment('same', { tolerations: [] }),
      ],
      [
        ...all({ tolerations: [INFRA] }),
        deployment('web', { tolerations: [INFRA] }),
        deployment('young'),
        deployment('same'),
      ],
    );
    const files = p.snapshot();
    const { workloads } = await diff();
    expect(workloads.map(({ name, effect }) => `${name} ${effect}`)).toEqual([
      'web restarts',
      'once cannot be applied',
      'agent not replaced',
      'store restarts',
      'api restarts',
      'report next run',
      'young new',
      'old gone',
    ]);
    expect(workloads[0]).toMatchObject({
      before: { tolerations: [OWN] },
      after: { tolerations: [INFRA] },
      lost: [OWN],
    });
    expect(p.snapshot()).toEqual(files);
    expect(p.run(['diff']).status).toBe(0);
  });

  it('does not call a pod gone where its file cannot be read', async () => {
    changing([deployment('web')], []).write({ 'all.yaml': 'kind: Deployment\napiVersion: apps/v1\nspec: [' });
    expect(new Set((await diff()).workloads.map(({ effect }) => effect))).toEqual(new Set(['not checked']));
  });

  it('fits a comment, folds the rest, and keeps names as text', () => {
    const row = (name) => ({
      kind: 'Deployment',
      namespace: null,
      name,
      clusters: [],
      before: {},
      after: { tolerations: [INFRA] },
      effect: 'restarts',
      lost: [],
    });
    const workloads = Array.from({ length: 3000 }, (_, index) => row(`<b>|app-${index}`));
    const text = renderDiff({ workloads, findings: [] }, 'markdown');
    expect(text.length).toBeLessThan(65_536);
    expect(text).toMatch(/3000 will restart[^]*<details>[^]*<\/details>\n\nFor the other/);
    expect(text).not.toContain('<b>');
  });

  it('says how to get a revision that it cannot have', async () => {
    const fixFor = async (base) => (await failureOf(diff({ base }))).diagnostics[0].fix;
    const p = enter({ 'web.yaml': deployment('web') });
    expect(await fixFor('HEAD')).toContain('git init');
    commitAll(p);
    commitAll(p);
    expect(await fixFor('--output=x')).toContain('origin/main');
    enter().exec('git', ['clone', '-q', '--depth=1', `file://${p.dir}`, '.']);
    expect(await fixFor('HEAD~')).toContain('fetch-depth: 0');
  });
});

describe('generate', () => {
  const spec = (more) => ({ tolerations: [INFRA], components: { all: { select: 'all' } }, ...more });

  it('says how many workloads will restart, and which will not', () => {
    const store = withSpec(workload('StatefulSet', 'store'), { updateStrategy: { type: 'OnDelete' } });
    const p = project({
      'all.yaml': stream(deployment('web'), deployment('done', { tolerations: [INFRA] }), store),
      'tolerate.yaml': spec(),
    });
    expect(p.run(['generate']).stderr).toMatch(
      /3 ok; 1 will restart; delete the pods of StatefulSet store to replace them\n$/,
    );
    expect(p.run(['generate']).stderr).toMatch(/3 ok\n$/);
  });

  it('only adds tolerations to a bare Pod', async () => {
    const p = enter({
      'pod.yaml': workload('Pod', 'box'),
      'tolerate.yaml': spec({ nodeSelector: { pool: 'a' } }),
    });
    expect([codesOf(await generate()), p.yaml('pod.yaml')]).toEqual([
      ['immutable-job'],
      workload('Pod', 'box'),
    ]);
    p.write({ 'tolerate.yaml': spec() });
    expect([(await generate()).ok, p.yaml('pod.yaml').spec.tolerations]).toEqual([true, [INFRA]]);
    p.write({ 'tolerate.yaml': spec({ tolerations: [OWN] }) });
    expect([(await generate()).ok, p.yaml('pod.yaml').spec.tolerations]).toEqual([false, [INFRA]]);
  });
});

describe.skipIf(lacksTools)('generate --check --base', () => {
  async function generated() {
    const p = repository(
      { select: 'all' },
      {
        'cluster/apps.yaml': fluxKustomization('./prod'),
        'prod/kustomization.yaml': { resources: ['../shop', '../web'] },
        'shop/kustomization.yaml': { resources: ['release.yaml'] },
        'shop/release.yaml': helmRelease(),
        'web/kustomization.yaml': { resources: ['web.yaml'] },
        'web/web.yaml': deployment('web'),
      },
    );
    await generate();
    commitAll(p);
    return p;
  }
  const overlay = (more) => ({ 'prod/kustomization.yaml': { resources: ['../shop', '../web'], ...more } });

  it.each([
    ['nothing', {}, true, 2],
    ['a patch of the overlay', overlay({ patches: [valuesPatch(listOf(OWN))] }), false, 1],
    ["the chart's defaults", { 'charts/shop/values.yaml': listOf(OWN) }, false, 1],
    [
      'a new app',
      { ...overlay({ resources: ['../shop', '../web', 'new.yaml'] }), 'prod/new.yaml': deployment('new') },
      false,
      2,
    ],
    [
      'the spec',
      { 'tolerate.yaml': { tolerations: [OWN], components: { app: { select: 'all' } } } },
      false,
      0,
    ],
    [
      'what is selected',
      { 'tolerate.yaml': { tolerations: [INFRA], components: { app: { select: { name: 'shop' } } } } },
      false,
      1,
    ],
    ['what Flux is given', { '.sourceignore': '/web\n' }, false, 0],
  ])('judges a change to %s', async (_, files, ok, passedOver) => {
    (await generated()).write(files);
    expect(await generate({ check: true, base: 'HEAD' })).toMatchObject({ ok, passedOver });
    expect((await generate({ check: true })).ok).toBe(ok);
  });
});
