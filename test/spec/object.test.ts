import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { render } from '../../src/commands/render.js';
import { schedule } from '../../src/commands/schedule.js';
import { audit, explain, generate, verify } from '../../src/index.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { byName, deployment, equal, stream } from '../support/objects.js';
import { objectsOf } from '../support/project.js';

const files = { 'web.yaml': stream(deployment('web')) };
const specWith = (web) => ({ components: { web: { manifests: 'web.yaml', ...web } } });
const infra = { tolerations: ['dedicated=infra:NoSchedule'] };

describe('a spec that is an object', () => {
  it('gives the files that the same spec gives as YAML', async () => {
    const scalar = fc.oneof(fc.boolean(), fc.nat(), fc.constantFrom('1.10', 'yes', 'null', '', 'infra'));
    const layers = fc.record({
      tolerations: fc.array(fc.record({ key: fc.constantFrom('a', 'b'), value: scalar })),
      nodeSelector: fc.dictionary(fc.constantFrom('pool', 'skip'), scalar),
      skip: fc.boolean(),
    });
    enter(files);
    const property = fc.asyncProperty(layers, async (layer) => {
      const spec = specWith(layer);
      const fromText = await generate({ spec: '-', text: JSON.stringify(spec), check: true });
      expect((await generate({ spec, check: true })).files).toEqual(fromText.files);
    });
    await fc.assert(property, { seed: 17, numRuns: 25 });
  });

  it('names the path of each entry as its origin, and passes over undefined', async () => {
    enter(files);
    const { workloads } = await explain({ spec: specWith({ ...infra, use: undefined }) });
    expect(workloads[0].origins).toEqual([expect.stringContaining('spec.components.web.tolerations[0]')]);
  });

  it('is verified, rendered and audited', async () => {
    const p = enter(files);
    const spec = specWith({ ...infra, emit: 'in-place' });
    await generate({ spec });
    expect((await verify({ spec })).workloads).toMatchObject([{ name: 'web', status: 'ok' }]);
    expect((await render({ spec })).text).toContain('key: dedicated');
    p.write({ 'late.yaml': stream(deployment('late')) });
    expect((await audit({ spec })).uncovered).toMatchObject([{ name: 'late' }]);
  });

  it('is scheduled', async () => {
    enter(files);
    const pools = { infra: { labels: { pool: 'infra' }, taints: infra.tolerations } };
    const isOk = async (web) => (await schedule({ spec: { pools, ...specWith(web) } })).ok;
    expect([await isOk(infra), await isOk({ tolerations: [] })]).toEqual([true, false]);
  });

  it.each([specWith(infra), infra])('is injected: %j', async (spec) => {
    enter(files);
    const { output } = await inject({ spec, files: ['web.yaml'] });
    expect(Object.values(byName(objectsOf(output)))).toEqual([[equal('dedicated', 'infra')]]);
  });

  it('gets all its errors at once, each with a path, and is not changed', async () => {
    enter(files);
    const spec = specWith({ tolerations: ['a=b:NoShedule'], emitt: 'overlay', priorityClassName: 1.1 });
    const before = structuredClone(spec);
    const { diagnostics, message } = await failureOf(generate({ spec }));
    expect(diagnostics.map(({ at }) => at.path).sort()).toEqual([
      'spec.components.web.emitt',
      'spec.components.web.priorityClassName',
      'spec.components.web.tolerations[0]',
    ]);
    expect(message).toContain('spec.components.web.emitt: error: unknown key "emitt"');
    expect(spec).toEqual(before);
  });

  const loop = { components: {} };
  loop.components.web = loop;
  it.each([
    [{ components: new Map() }, 'spec.components', 'an instance of Map'],
    [{ tolerations: [{ key: 'a', tolerationSeconds: NaN }] }, 'spec.tolerations[0].tolerationSeconds', 'NaN'],
    [{ use: ['everything', undefined] }, 'spec.use[1]', 'undefined'],
    [{ output: () => 'out' }, 'spec.output', 'a function'],
    [loop, 'spec.components.web', 'contains itself'],
    [['tolerate.yaml'], 'spec', 'neither a path nor a plain object'],
  ])('refuses what is no data: %#', async (spec, path, cause) => {
    enter();
    expect((await failureOf(generate({ spec }))).diagnostics).toMatchObject([
      { code: 'wrong-type', at: { path }, message: expect.stringContaining(cause) },
    ]);
  });

  it('cannot have a text too', async () => {
    expect(codesOf(await failureOf(explain({ spec: infra, text: '{}' })))).toEqual(['usage']);
  });
});
