import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { byName, deployment, exists, kustomization, stream } from '../support/objects.js';
import { tools } from '../support/project.js';

const [own, ours] = [exists('own'), exists('ours')];
const base = (fields) => kustomization('base', [deployment('web', { tolerations: [own] })], fields);
const spec = (app) => ({ 'tolerate.yaml': { components: { app: { tolerations: [ours], ...app } } } });
const problems = async () => {
  const { ok, workloads } = await verify();
  const details = workloads.flatMap((each) => each.details);
  expect(ok).toBe(details.length === 0);
  return details;
};

describe.skipIf(!tools.kustomize).each([{ kustomize: 'base' }, { manifests: ['base/objects.yaml'] }])(
  'verify of %j',
  (source) => {
    it.each(['overlay', 'component'])('judges the %s on disk by the spec of today', async (emit) => {
      const p = enter({ ...base(), ...spec({ ...source, emit }) });
      expect(await problems()).toEqual(['its output is missing']);
      await generate();
      expect(await problems()).toEqual([]);
      p.write(spec({ ...source, emit, remove: ['own'], tolerations: ['new:NoSchedule'] }));
      expect(await problems()).toEqual([
        'lacks new:NoSchedule',
        'kept own:NoSchedule, which should be gone',
        'has ours:NoSchedule, which the spec does not ask for',
      ]);
    });

    it('catches a Component that is unwired or overridden, through via', async () => {
      const deploy = (fields) => ({
        'deploy/kustomization.yaml': {
          resources: ['../base'],
          namePrefix: 'x-',
          namespace: 'prod',
          ...fields,
        },
      });
      const p = enter({ ...base(), ...deploy(), ...spec({ ...source, emit: 'component', via: 'deploy' }) });
      const { wiring } = await generate({ wire: false });
      expect(wiring[0].line).toBe('add to deploy/kustomization.yaml: components: [../generated/app]');
      expect(await problems()).toEqual(['lacks ours:NoSchedule in deploy']);
      const components = ['../generated/app'];
      p.write(deploy({ components }));
      expect(await problems()).toEqual([]);
      p.write(
        deploy({
          components,
          patches: [{ patch: JSON.stringify(deployment('web', { tolerations: [ours] })) }],
        }),
      );
      expect(await problems()).toEqual(['lost own:NoSchedule in deploy']);
    });

    it('catches an overlay that is not deployed, through via', async () => {
      const p = enter({
        ...base(),
        'deploy/kustomization.yaml': 'resources: [../base]',
        ...spec({ ...source, via: 'deploy' }),
      });
      await generate({ wire: false });
      expect(await problems()).toEqual(['lacks ours:NoSchedule in deploy']);
      p.write({ 'deploy/kustomization.yaml': 'resources: [../generated/app]' });
      expect(await problems()).toEqual([]);
    });

    it('names a workload that the source has gained', async () => {
      const p = enter({ ...base(), ...spec(source) });
      await generate();
      p.write({ 'base/objects.yaml': stream(deployment('web', { tolerations: [own] }), deployment('db')) });
      const statuses = (await verify()).workloads.map(({ name, status }) => [name, status]);
      expect(Object.fromEntries(statuses)).toEqual({ web: 'ok', db: 'failed' });
    });
  },
);

describe.skipIf(!tools.kustomize)('output that its own source lists', () => {
  const components = ['../generated/app'];

  it('is left out of the source, so that each run writes the same', async () => {
    const p = enter({ ...base({ components }), ...spec({ kustomize: 'base', emit: 'component' }) });
    await generate();
    expect((await generate()).upToDate).toBe(true);
    expect(byName(p.build('base'))).toEqual({ web: [own, ours] });
    expect(await problems()).toEqual([]);
    p.write(spec({ kustomize: 'base', emit: 'component', tolerations: [] }));
    await generate();
    expect(byName(p.build('base'))).toEqual({ web: [own] });
  });

  it('may lie inside that source', async () => {
    const p = enter({
      ...kustomization('.', [deployment('web')], { components: ['generated/app'] }),
      ...spec({ kustomize: '.', emit: 'component' }),
    });
    await generate();
    expect(byName(p.build('.'))).toEqual({ web: [ours] });
    expect((await generate()).upToDate).toBe(true);
  });

  it.each([
    ['a Component that runs before a namePrefix', { components, namePrefix: 'x-' }, 'component'],
    ['an overlay among the components', { components }, 'overlay'],
    ['an overlay among the resources', { resources: ['../generated/app'] }, 'overlay'],
  ])('is refused as %s, with an arrangement that works', async (_, fields, emit) => {
    const p = enter({ ...base(fields), ...spec({ kustomize: 'base', emit }) });
    const failure = await failureOf(generate());
    expect(codesOf(failure)).toEqual(['arrangement']);
    expect(p.exists('generated')).toBe(false);
    p.write({
      ...base({ namePrefix: 'x-' }),
      'deploy/kustomization.yaml': failure.diagnostics[0].fix.replace(/.*\n/, ''),
      ...spec({ kustomize: 'base', emit: 'component', via: 'deploy' }),
    });
    await generate();
    expect(await problems()).toEqual([]);
  });
});

it.skipIf(!tools.kustomize).each(['overlay', 'component'])(
  'judges each of many workloads in the %s',
  async (emit) => {
    const many = Array.from({ length: 520 }, (_, index) => deployment(`web-${index}`));
    const p = enter({ 'all.yaml': stream(...many), ...spec({ manifests: 'all.yaml', emit }) });
    expect((await generate()).ok).toBe(true);
    p.write({ 'all.yaml': stream(...many, deployment('late')) });
    const { workloads } = await verify();
    expect([workloads.length, workloads.filter(({ status }) => status !== 'ok')]).toMatchObject([
      521,
      [{ name: 'late' }],
    ]);
  },
);
