import { describe, expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { explain, generate } from '../../src/index.js';
import { codesOf, enter, explainApp, failureOf } from '../support/library.js';
import { deployment, equal, exists, stream, timed } from '../support/objects.js';

const OWN = [
  equal('pool', 'old'),
  equal('pool', 'new'),
  exists('pool'),
  timed('pool', 60),
  { key: 'pool', operator: 'Exists' },
  { key: 'bare', effect: 'NoSchedule' },
  { operator: 'Exists', effect: 'NoExecute' },
  { key: 7 },
];
const web = deployment('web', { tolerations: OWN });

describe('remove', () => {
  it.each([
    ['pool=old:NoSchedule', [0]],
    ['pool:NoSchedule', [2]],
    ['pool:NoExecute', [3]],
    ['pool:NoExecute for 60s', [3]],
    ['pool:*', [4]],
    ['bare=:NoSchedule', [5]],
    ['*:NoExecute', [6]],
    ['pool', [0, 1, 2, 3, 4]],
  ])('takes %j to mean the entries %j', async (name, gone) => {
    const { workloads, findings } = await explainApp([web], { remove: [name] });
    expect(workloads[0].tolerations).toEqual(OWN.filter((_, index) => !gone.includes(index)));
    expect(findings).toEqual([]);
  });

  it("takes out an earlier layer's entry", async () => {
    const top = { tolerations: ['a=1:NoSchedule', 'a=2:NoSchedule'] };
    const { workloads, findings } = await explainApp([deployment('web')], { remove: 'a=1:NoSchedule' }, top);
    expect([workloads[0].tolerations, findings]).toEqual([[equal('a', '2')], []]);
  });

  it.each([
    ['pol', 'pool'],
    ['pool=odl:NoSchedule', 'pool=old:NoSchedule'],
    ['bare:NoSchedule', 'bare=:NoSchedule'],
    ['pool:NoExecute for 30s', 'pool:NoExecute for 60s'],
  ])('names %j, which matches nothing, and suggests %j', async (name, near) => {
    const { workloads, findings } = await explainApp([web], { remove: [name] });
    expect(workloads[0].tolerations).toEqual(OWN);
    expect(findings).toMatchObject([
      { severity: 'warning', code: 'matches-nothing', at: { file: 'tolerate.yaml', line: 6 } },
    ]);
    expect(findings[0].message).toContain(name);
    expect(findings[0].fix).toContain(`did you mean "${near}"?`);
  });

  it('is content with a match in one component, selected or not', async () => {
    enter({
      'web.yaml': stream(web),
      'api.yaml': stream(deployment('api')),
      'tolerate.yaml': {
        remove: ['pool'],
        components: { web: { manifests: 'web.yaml' }, api: { manifests: 'api.yaml' } },
      },
    });
    expect(codesOf(await explain())).toEqual([]);
    expect(codesOf(await explain({ component: 'api' }))).toEqual([]);
  });

  it('says nothing of workloads that are skipped', async () => {
    expect(codesOf(await explainApp([web], { remove: ['gone'], skip: true }))).toEqual([]);
  });

  it('is checked by inject, and in values without a chart', async () => {
    enter({ 'tolerate.yaml': { components: { app: { helm: { paths: ['tolerations'] }, remove: 'gone' } } } });
    expect(codesOf(await generate())).toContain('matches-nothing');
    expect(codesOf(await inject({ text: stream(web), component: 'app' }))).toEqual(['matches-nothing']);
  });
});

it.each([
  ['pool=old:NoSchedule-', 'invalid-value'],
  ['pool-', 'missing-effect'],
])('points to remove for %j, as kubectl taint would read it', async (text, code) => {
  const { diagnostics } = await failureOf(explainApp([web], { tolerations: [text] }));
  expect(diagnostics).toMatchObject([
    { code, fix: expect.stringContaining(`remove: ["${text.slice(0, -1)}"]`) },
  ]);
});
