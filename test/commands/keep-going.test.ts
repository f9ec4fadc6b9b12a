import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { codesOf, enter } from '../support/library.js';
import { deployment, kustomization, stream } from '../support/objects.js';
import { tools } from '../support/project.js';

const spec = (components, tolerations = ['new:NoSchedule'], top = {}) => ({
  'tolerate.yaml': { tolerations, components, ...top },
});
const FILES = { 'web.yaml': stream(deployment('web')), 'api.yaml': stream(deployment('api')) };
const web = { manifests: 'web.yaml' };
const api = { manifests: 'api.yaml' };
const NO_MATCH = { workloads: [{ match: { name: 'none' }, skip: true }] };

async function generated(components, files, options) {
  const p = enter({ ...FILES, ...files, ...spec(components, ['old:NoSchedule']) });
  await generate(options);
  return p;
}

const failedOf = ({ failed }) => failed.map(({ component }) => component);

describe('--keep-going', () => {
  it.each([
    ['its source is gone', { manifests: 'gone.yaml' }],
    ['a rule matches nothing', { ...api, ...NO_MATCH }],
    ['it has moved, too', { manifests: 'gone.yaml', output: 'elsewhere' }],
    ['a file is in its way', { ...api, output: 'taken' }],
    ['it was to be edited in place', { manifests: 'gone.yaml', emit: 'in-place' }],
  ])('writes the others, and keeps the output of a component that fails since %s', async (_, broken) => {
    const p = await generated({ web, api }, { 'taken/kustomization.yaml': '# mine\n' });
    const before = p.snapshot('generated/api');
    p.write(spec({ web, api: broken }));
    const result = await generate({ keepGoing: true });
    expect([failedOf(result), result.upToDate, p.snapshot('generated/api')]).toEqual([
      ['api'],
      false,
      before,
    ]);
    expect(result.findings).toMatchObject([{ severity: 'error', component: 'api' }]);
    expect(p.read('generated/web/kustomization.yaml')).toContain('key: new');
  });

  it('prunes a component that has left the spec, unless a new one that fails may be the same', async () => {
    const p = await generated({ web, api });
    p.write(spec({ web, renamed: { ...api, ...NO_MATCH } }));
    await generate({ keepGoing: true });
    expect(p.exists('generated/api')).toBe(true);
    p.write(spec({ web: { ...web, ...NO_MATCH } }));
    await generate({ keepGoing: true });
    expect(p.exists('generated/api')).toBe(false);
  });

  it('leaves the marks of a component that fails, and a document that another shares with it', async () => {
    const [one, other] = [web, api].map((source) => ({ ...source, emit: 'in-place' }));
    const p = await generated({ web: one, twin: one, api: other });
    const before = p.read('web.yaml');
    p.write(spec({ web: { ...one, ...NO_MATCH }, twin: one, api: other }));
    const result = await generate({ keepGoing: true });
    expect([failedOf(result), codesOf(result), p.read('web.yaml')]).toEqual([
      ['web', 'twin'],
      ['matches-nothing', 'conflicting-edits'],
      before,
    ]);
    expect(p.read('api.yaml')).toContain('key: new');
  });

  it('keeps the wiring of a component that fails, in a list that another leaves', async () => {
    const listed = (source) => ({ ...source, emit: 'component', via: '.' });
    const files = { 'kustomization.yaml': { resources: ['web.yaml', 'api.yaml'] } };
    const p = await generated({ web: listed(web), api: listed(api) }, files, { wire: true });
    p.write(spec({ api: { ...api, ...NO_MATCH } }));
    await generate({ keepGoing: true });
    expect([p.yaml('kustomization.yaml').components, p.exists('generated/web')]).toEqual([
      ['generated/api'],
      false,
    ]);
  });

  it('does not wire in a component whose output cannot be written', async () => {
    const files = { 'kustomization.yaml': 'resources: [web.yaml]\n', 'taken/kustomization.yaml': '# mine\n' };
    const p = enter({ ...FILES, ...files, ...spec({ web: { ...web, emit: 'component', output: 'taken' } }) });
    const result = await generate({ keepGoing: true, wire: true });
    expect([codesOf(result), p.read('kustomization.yaml')]).toEqual([
      ['not-ours'],
      files['kustomization.yaml'],
    ]);
  });

  it.skipIf(!tools.kustomize)('exits as for the worst failure, and says in JSON which failed', () => {
    const components = { web, gone: { manifests: 'gone.yaml' }, broken: { kustomize: 'base' } };
    const p = enter({
      ...FILES,
      ...kustomization('base', [deployment('a'), deployment('a')]),
      ...spec(components),
    });
    const { status, stdout } = p.run(['generate', '--keep-going', '--format', 'json']);
    expect([status, JSON.parse(stdout).failed, p.exists('generated/web')]).toEqual([
      3,
      [
        { component: 'gone', environment: null, exitCode: 2 },
        { component: 'broken', environment: null, exitCode: 3 },
      ],
      true,
    ]);
  });
});
