import { describe, expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { explain, generate, verify } from '../../src/index.js';
import { chart, from, INFRA, pod } from '../support/charts.js';
import { codesOf, enter, explainApp, failureOf } from '../support/library.js';
import { deployment, exists, stream } from '../support/objects.js';
import { objectsOf, tools } from '../support/project.js';

const EVERYTHING = { operator: 'Exists' };
const custom = (apiVersion, kind, spec, name = 'one') => ({ apiVersion, kind, metadata: { name }, spec });

describe('the default', () => {
  const files = {
    'app.yaml': stream(deployment('web', { tolerations: [exists('own')] }), deployment('bare')),
    ...chart('chart', {
      values: { tolerations: [exists('own')] },
      templates: { web: pod('web', from('.Values.tolerations')) },
    }),
  };
  const FORMS = {
    overlay: { manifests: 'app.yaml' },
    'in-place': { manifests: 'app.yaml', emit: 'in-place' },
    policy: { pods: { namespaces: ['jobs'] } },
    ...(tools.helm4 && { values: { helm: 'chart' } }),
  };
  const ASKED = [
    { tolerations: [INFRA] },
    { tolerations: [{ key: 'a', operator: 'Exists' }, EVERYTHING] },
    { nodeSelector: { a: 'b' } },
  ];
  const specOf = (app, layer) => ({ 'tolerate.yaml': { ...layer, components: { app } } });

  it.each(
    Object.keys(FORMS).flatMap((form) =>
      ASKED.slice(0, form === 'values' ? 2 : 3).map((layer) => [form, layer]),
    ),
  )('is refused over the %s of %j', async (form, layer) => {
    const p = enter({ ...files, ...specOf(FORMS[form], layer) });
    await generate();
    const before = p.write(specOf(FORMS[form])).snapshot();
    expect((await failureOf(generate())).message).toMatch(/"tolerations: \[\]".*"use: \[everything\]"/);
    expect(p.snapshot()).toEqual(before);
    for (const settled of [{ tolerations: [] }, { use: ['everything'] }]) {
      p.write(specOf(FORMS[form], settled));
      expect((await generate()).upToDate).toBe(false);
    }
  });

  it.each(Object.keys(FORMS))('stays the default of a %s while the source changes', async (form) => {
    const p = enter({ ...files, ...specOf(FORMS[form]) });
    await generate();
    p.write({
      'app.yaml': `${p.read('app.yaml')}---\n${stream(deployment('new'))}`,
      'chart/values.yaml': { tolerations: [exists('own'), exists('new')] },
    });
    expect(codesOf(await generate())).toContain('default-tolerates-everything');
    expect((await generate()).upToDate).toBe(true);
  });

  it('is refused for a component that is renamed too, and by a post-renderer', async () => {
    const p = enter({ ...files, ...specOf(FORMS.overlay, ASKED[0]) });
    await generate();
    p.write(specOf(FORMS.overlay));
    expect(codesOf(await failureOf(inject({ component: 'app', text: files['app.yaml'] })))).toEqual([
      'default-tolerates-everything',
    ]);
    p.write({ 'tolerate.yaml': { components: { renamed: FORMS.overlay } } });
    expect(codesOf(await failureOf(generate()))).toEqual(['default-tolerates-everything']);
  });

  it.each([
    ['another component', { components: { other: { ...FORMS.overlay, tolerations: [INFRA] } } }],
    ['an environment that it is not in', { environments: { a: {}, b: { tolerations: [INFRA] } } }],
  ])('is not given to a component where %s asks for something', async (_, { components, environments }) => {
    const app = { ...FORMS.overlay, ...(environments && { environments: ['a'] }) };
    enter({ ...files, 'tolerate.yaml': { environments, components: { app, ...components } } });
    const { workloads } = await explain({ component: 'app' });
    expect(workloads.map(({ tolerations }) => tolerations)).toEqual([[exists('own')], []]);
  });
});

describe('a resource of an unknown kind', () => {
  const pools = {
    infra: { labels: { pool: 'infra' }, taints: ['dedicated=infra:NoSchedule'] },
    spare: { labels: { pool: 'spare' } },
  };
  const podSpec = { containers: [{ name: 'main', image: 'a' }] };
  const probe = custom('example.com/v1', 'Probe', { template: { spec: podSpec } });
  const placed = async (app, kinds) => {
    const report = await explainApp([probe], app, { pools, runTimePods: 'set', kinds });
    return { ...report, ...report.workloads[0] };
  };

  it.each([
    { runOn: 'infra' },
    { runOn: ['infra', 'spare'] },
    { allowOn: 'infra', nodeSelector: { pool: 'infra' } },
    { workloads: [{ match: { name: 'one' }, runOn: 'infra' }] },
  ])('gets the toleration of %j, and is named as not pinned', async (app) => {
    const { tolerations, nodeSelector, affinity, findings } = await placed(app);
    expect({ tolerations, nodeSelector, affinity }).toEqual({
      tolerations: [INFRA],
      nodeSelector: {},
      affinity: {},
    });
    expect(findings.map(({ message }) => message).join()).toMatch(/Probe one .* not pinned.* DaemonSet/);
  });

  it('is not checked under runOn', async () => {
    await placed({ runOn: 'infra', emit: 'in-place' });
    await generate();
    expect((await verify()).workloads[0].status).toBe('not checked');
  });

  it('is pinned with the entry that the warning gives, unless that says "daemon"', async () => {
    const { findings } = await placed({ runOn: 'infra' });
    const [{ kinds }] = objectsOf(/^kinds:\n.*/m.exec(findings[0].fix)[0]);
    expect((await placed({ runOn: 'infra' }, kinds)).nodeSelector).toEqual({ pool: 'infra' });
    expect(await placed({ runOn: 'infra' }, [{ ...kinds[0], daemon: true }])).toMatchObject({
      tolerations: [INFRA],
      pool: null,
      findings: [],
    });
  });

  const whole = { apiVersion: 'v1', kind: 'Pod', spec: podSpec };
  const named = { ...whole, metadata: { name: 'a' } };
  it.each([
    [0, 'Guard', { rules: [{ validate: { pattern: { spec: podSpec } } }] }],
    [0, 'Guard', { forbidden: { tolerations: [exists('a')], nodeSelector: { a: 'b' } } }],
    [0, 'Guard', { wanted: whole }],
    [0, 'CompliancePolicy', { objects: [named] }],
    [0, 'Test', { steps: [{ resource: { spec: podSpec } }] }],
    [1, 'NicPolicy', { tolerations: [exists('a')], nodeSelector: { a: 'b' } }],
    [1, 'Stream', { podTemplate: whole }],
    [1, 'Wrapper', { manifest: named }],
  ])('has %i pods as the %s %j', async (pods, kind, spec) => {
    const { workloads } = await explainApp(
      [custom('example.com/v1', kind, spec)],
      { tolerations: [INFRA] },
      { runTimePods: 'set' },
    );
    expect(workloads).toHaveLength(pods);
  });
});

describe('a list that hides an outer one', () => {
  const OUTER = exists('outer');
  const configMap = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'config' }, data });
  const runtime = (name, tolerations) =>
    custom(
      'serving.kserve.io/v1alpha1',
      'ClusterServingRuntime',
      { tolerations, supportedModelFormats: [{ name, autoSelect: true }] },
      name,
    );
  const service = (model) =>
    custom('serving.kserve.io/v1beta1', 'InferenceService', { predictor: { model } });
  const runtimes = [runtime('onnx', [OUTER]), runtime('torch', [exists('other')])];
  const driver = custom('csi.ceph.io/v1', 'Driver', {});
  const config = (tolerations) =>
    custom('csi.ceph.io/v1', 'OperatorConfig', { driverSpecDefaults: { controllerPlugin: { tolerations } } });
  const postgres = custom('acid.zalan.do/v1', 'postgresql', {});
  const PAIRS = [
    [driver, [config([OUTER])]],
    [service({ runtime: 'onnx' }), runtimes],
    [service({ modelFormat: { name: 'onnx' } }), runtimes],
    [
      custom('tekton.dev/v1', 'TaskRun', {}),
      [configMap({ 'default-pod-template': stream({ tolerations: [OUTER] }) })],
    ],
    [postgres, [configMap({ toleration: 'key:outer,operator:Exists,effect:NoSchedule' })]],
    [
      postgres,
      [
        {
          ...custom('acid.zalan.do/v1', 'OperatorConfiguration'),
          configuration: { kubernetes: { toleration: OUTER } },
        },
      ],
    ],
  ];
  const start = (files, app = { manifests: 'app.yaml' }, more = {}) =>
    enter({ ...files, 'tolerate.yaml': { tolerations: [INFRA], components: { app, ...more } } });
  const firstList = async () => (await explain({ component: 'app' })).workloads[0].tolerations;

  it.each(PAIRS)('repeats it for a $kind, from the same file or from another', async (inner, outer) => {
    start({ 'app.yaml': stream(inner, ...outer) });
    expect(await firstList()).toEqual([OUTER, INFRA]);
    start({ 'app.yaml': stream(inner), 'operator/config.yaml': stream(...outer) });
    expect(await firstList()).toEqual([OUTER, INFRA]);
  });

  it('does not repeat what tolerate added there for another component', async () => {
    const other = { manifests: 'config.yaml', emit: 'in-place', tolerations: ['other:NoSchedule'] };
    start({ 'app.yaml': stream(driver), 'config.yaml': config([OUTER]) }, undefined, { other });
    await generate();
    expect(await firstList()).toEqual([OUTER, INFRA]);
    expect((await generate()).upToDate).toBe(true);
  });

  it('is refused where the repository has two that differ', async () => {
    start({ 'app.yaml': stream(driver), 'a.yaml': config([OUTER]), 'b.yaml': config([]) });
    expect(codesOf(await failureOf(generate()))).toEqual(['hides-outer-list']);
  });

  it.skipIf(!tools.helm4)('repeats it in the values of a chart', async () => {
    const templates = {
      run: `apiVersion: tekton.dev/v1\nkind: TaskRun\nmetadata: {name: run}\nspec:\n  podTemplate:\n    tolerations: {{ toJson .Values.tolerations }}\n`,
    };
    const p = start(
      { ...chart('chart', { values: { tolerations: [] }, templates }), 'config.yaml': PAIRS[3][1][0] },
      { helm: 'chart' },
    );
    await generate();
    const [run] = objectsOf(p.exec(tools.helm4, ['template', 'chart', '-f', 'generated/app/values.yaml']));
    expect(run.spec.podTemplate.tolerations).toEqual([OUTER, INFRA]);
  });
});
