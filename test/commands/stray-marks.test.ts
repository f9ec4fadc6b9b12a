import { describe, expect, it } from 'vitest';
import { render } from '../../src/commands/render.js';
import { generate } from '../../src/index.js';
import { helmRelease, shop } from '../sources/support.js';
import { chart, from, pod } from '../support/charts.js';
import { enter } from '../support/library.js';
import { deployment, kustomization, stream } from '../support/objects.js';
import { tools } from '../support/project.js';

const spec = (components) => ({ use: ['arm64'], components });
const edited = (source) => ({ ...source, emit: 'in-place' });
const web = edited({ manifests: 'web.yaml' });
const api = edited({ manifests: 'apps/api.yaml' });
const FILES = { 'web.yaml': stream(deployment('web')), 'apps/api.yaml': stream(deployment('api')) };

/** The files of the user's that a run takes all marks from. */
const straysOf = ({ files }) =>
  files.flatMap(({ name, before, after }) =>
    before?.includes('# tolerate') && after?.includes('# tolerate') === false ? name : [],
  );

async function after(components, files = {}) {
  const p = enter({ ...FILES, ...files, 'tolerate.yaml': spec(components) });
  expect(straysOf(await generate())).toEqual([]);
  return p;
}

describe('entries that no component edits any more', () => {
  it.each([
    ['leaves the spec', { web }],
    ['becomes an overlay', { web, api: { ...api, emit: 'overlay' } }],
    ['gets another source', { api: web }],
  ])('are stale, and withdrawn, when their component %s', async (_, components) => {
    const p = await after({ web, api });
    p.write({ 'tolerate.yaml': spec(components) });
    expect((await generate({ check: true })).ok).toBe(false);
    expect([straysOf(await generate()), p.read('apps/api.yaml')]).toEqual([
      ['apps/api.yaml'],
      FILES['apps/api.yaml'],
    ]);
    expect((await generate({ check: true })).ok).toBe(true);
  });

  const application = `
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: app}
    spec:
      destination: {namespace: app}
      source:
        repoURL: https://git.example/repo
        path: chart
        helm:
          values: |
            replicas: 2
    `;
  it.skipIf(!tools.helm4).each([
    ['apps/api.yaml', api],
    ['mine.yaml', edited({ helm: { chart: 'chart', values: ['mine.yaml'] } })],
    ['application.yaml', edited({ argocd: 'application.yaml', helm: { chart: 'chart' } })],
  ])('in %s are withdrawn whole', async (file, app) => {
    const p = enter({
      ...FILES,
      ...chart('chart', {
        values: { tolerations: [] },
        templates: { a: pod('a', from('.Values.tolerations')) },
      }),
      'mine.yaml': 'replicas: 2\n',
      'application.yaml': application,
    });
    const before = p.read(file);
    const run = async (components) => {
      p.write({ 'tolerate.yaml': spec(components) });
      return straysOf(await generate());
    };
    expect([await run({ app }), await run({})]).toEqual([[], [file]]);
    expect(p.read(file)).toBe(before);
  });

  it('are found above a spec that has a folder of its own', async () => {
    const [site, shop] = ['../web.yaml', '../apps'].map((manifests) => edited({ manifests }));
    const p = enter({ ...FILES, '.git/HEAD': '', 'placement/tolerate.yaml': spec({ site, shop }) });
    await generate({ spec: 'placement' });
    p.write({ 'placement/tolerate.yaml': spec({ site }) });
    expect(straysOf(await generate({ spec: 'placement' }))).toEqual(['apps/api.yaml']);
  });
});

describe('marks that are no strays', () => {
  it('are those of a component that is not selected', async () => {
    await after({ web, api });
    expect(straysOf(await generate({ component: 'web' }))).toEqual([]);
  });

  it('are those of another spec', async () => {
    await after({ web }, { 'other.yaml': spec({ api: edited({ manifests: 'apps/*.yaml' }) }) });
    expect(straysOf(await generate({ spec: 'other.yaml' }))).toEqual([]);
    expect(straysOf(await generate())).toEqual([]);
  });

  it.skipIf(!tools.helm4 || !tools.kustomize)(
    'are those that another spec reaches through a kustomization',
    async () => {
      const release = {
        ...shop(),
        ...kustomization('base', [helmRelease()]),
        'prod/kustomization.yaml': { resources: ['../base'] },
      };
      await after({ web }, { ...release, 'other.yaml': spec({ shop: { flux: 'prod', emit: 'auto' } }) });
      expect((await generate({ spec: 'other.yaml' })).files).toMatchObject([{ name: 'base/objects.yaml' }]);
      expect(straysOf(await generate())).toEqual([]);
    },
  );

  it('may be those of a spec that cannot be read, or under ignore', async () => {
    const p = await after({ web, api });
    p.write({ 'tolerate.yaml': spec({ web }), 'other.yaml': { ...spec({ api }), use: ['nothing'] } });
    expect(straysOf(await generate())).toEqual([]);
    p.write({ 'tolerate.yaml': { ...spec({ web }), ignore: ['apps'] }, 'other.yaml': '' });
    expect(straysOf(await generate())).toEqual([]);
  });

  it('are those that render has repeated', async () => {
    await after({ web });
    await render({ folder: 'rendered' });
    expect(straysOf(await generate())).toEqual([]);
  });

  it('are comments that only look alike', async () => {
    await after({ web }, { 'notes.yaml': '# tolerate the spot nodes\nspot: true # tolerate them\n' });
  });
});
