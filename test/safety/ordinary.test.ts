import { readFileSync, renameSync, truncateSync } from 'node:fs';
import { createHash } from 'node:crypto';
import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import { readStoredChart } from '../../src/charts/fetch/chart-files.js';
import { generate, verify } from '../../src/index.js';
import { readArchive } from '../../src/io/archive.js';
import { helmRelease, serve } from '../sources/support.js';
import { chartServer, packedWeb, webChart } from '../support/chart-server.js';
import { INFRA } from '../support/charts.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, exists, kustomization, stream } from '../support/objects.js';
import { bin, tools } from '../support/project.js';

const start = (app, files, top) =>
  enter({ ...files, 'tolerate.yaml': { tolerations: [INFRA], components: { app }, ...top } });

describe.skipIf(!tools.helm4)('a download', () => {
  async function repository(answers) {
    const good = packedWeb('1.0.0', 'good');
    const entry = {
      apiVersion: 'v2',
      name: 'web',
      version: '1.0.0',
      urls: ['web.tgz'],
      digest: createHash('sha256').update(good).digest('hex'),
    };
    const host = await serve(({ url }, response) => {
      const answer =
        answers[url]?.shift() ??
        (url === '/web.tgz' ? good : JSON.stringify({ apiVersion: 'v1', entries: { web: [entry] } }));
      if (typeof answer === 'number') response.writeHead(answer).end();
      else response.end(answer);
    });
    return start({ helm: { chart: 'web', repo: `http://${host}`, version: '1.0.0' } });
  }
  const keysOf = (p) => p.yaml('generated/app/values.yaml').tolerations.map(({ key }) => key);

  it.each([
    ['a page', () => '<html>Back soon</html>'],
    ['cut short', () => packedWeb('1.0.0', 'good').subarray(0, -6)],
  ])('is refused, and not kept, when it is %s', async (_, answer) => {
    const p = await repository({ '/web.tgz': [answer()] });
    expect((await failureOf(generate())).message).toContain('not a whole packed chart');
    await generate();
    expect(keysOf(p)).toEqual(['good', 'dedicated']);
  });

  it('is kept only once it has the digest of the index', async () => {
    const p = await repository({ '/web.tgz': [packedWeb('1.0.0', 'other'), undefined, 404] });
    for (const key of ['other', 'good', 'good']) {
      await generate();
      expect(keysOf(p)).toEqual([key, 'dedicated']);
    }
  });

  it('is tried again while a repository is busy', async () => {
    const p = await repository({ '/index.yaml': [503], '/web.tgz': [429, 502] });
    await generate();
    expect(keysOf(p)).toEqual(['good', 'dedicated']);
  });

  it('is tried again while a registry is busy', async () => {
    const busy = [429, 500];
    const server = await chartServer({ busy });
    server.publish('1.0.0', { key: 'good', tag: 'latest' });
    const p = start({ helm: { chart: `${server.oci}/web:latest` } });
    await generate();
    expect(busy).toEqual([]);
    expect(keysOf(p)).toEqual(['good', 'dedicated']);
  });

  it.each(['in-place', 'component', 'values'])(
    'that fails leaves the %s output of declared paths as it is',
    async (emit) => {
      const source = {
        apiVersion: 'source.toolkit.fluxcd.io/v1',
        kind: 'HelmRepository',
        metadata: { name: 'team', namespace: 'shop' },
        spec: { url: 'https://charts.example.com' },
      };
      const release = helmRelease({
        chart: {
          spec: { chart: 'web', version: '1.0.0', sourceRef: { kind: 'HelmRepository', name: 'team' } },
        },
      });
      const p = start(
        { flux: 'release.yaml', emit, helm: { paths: ['tolerations'] } },
        { 'release.yaml': stream(source, release), ...webChart('vendor/web', '1.0.0') },
        { mirrors: { 'https://charts.example.com': 'vendor' } },
      );
      await generate({ offline: true });
      renameSync(p.path('vendor'), p.path('gone'));
      const before = p.snapshot();
      expect(codesOf(await failureOf(generate({ offline: true })))).toEqual(['chart-unavailable']);
      expect(p.snapshot()).toEqual(before);
    },
  );
});

describe.skipIf(!tools.helm4)('.helmignore', () => {
  const names = [
    'a.txt',
    'docs/a.txt',
    'docs/deep/b.md',
    'cache/a',
    'files/cache',
    '.hidden/a',
    'templates/.swap',
    '(a).txt',
    'a+b',
  ];

  it.each([
    '*.txt',
    '/a.txt',
    'docs/*.txt',
    'cache/',
    'cache',
    '.*/\r\n# a+b\r\n',
    '(a).txt\na+b',
    '[a-c].md\ndocs/deep/',
  ])('with %j leaves out what helm does', (rules) => {
    const p = enter({
      ...webChart('web', '1.0.0'),
      'web/.helmignore': rules,
      ...Object.fromEntries(names.map((name) => [`web/${name}`, ''])),
    });
    p.exec(tools.helm4, ['package', 'web']);
    const packed = [...readArchive(readFileSync(p.path('web-1.0.0.tgz')), '').keys()].map((name) =>
      name.slice('web/'.length),
    );
    expect([...readStoredChart(p.path('web')).files.keys()].sort()).toEqual(packed.sort());
  });

  it('keeps a file that is over the limit from being read', async () => {
    const p = start(
      { helm: 'web' },
      { ...webChart('web', '1.0.0'), 'web/.helmignore': 'big', 'web/big': '' },
    );
    truncateSync(p.path('web/big'), 2 ** 29);
    await generate();
    expect(p.yaml('generated/app/values.yaml').tolerations).toEqual([exists('v1.0.0'), INFRA]);
  });
});

it('reads, edits and restores a mapping whose first key is a tagged merge key', async () => {
  const text = [
    'apiVersion: v1\nkind: Pod\nmetadata: {name: web}',
    'x-base: &base\n  containers: []\n  tolerations: [{key: own, operator: Exists, effect: NoSchedule}]',
    'spec: &spec\n  !!merge <<: *base\n  hostname: web\n',
  ].join('\n');
  const app = { manifests: 'app.yaml', emit: 'in-place' };
  const p = start(app, { 'app.yaml': text });
  await generate();
  expect(p.yaml('app.yaml').spec.tolerations).toEqual([exists('own'), INFRA]);
  p.write({ 'tolerate.yaml': { tolerations: [], components: { app } } });
  await generate();
  expect(p.read('app.yaml')).toBe(text);
});

describe.skipIf(!tools.helm4 || !tools.kustomize)('a merge conflict', () => {
  const conflicted = (text) => text.replace(/\n(.*\n)/, '\n<<<<<<< HEAD\n$1=======\n$1>>>>>>> other\n');

  it.each([
    ['tolerate.yaml', { manifests: 'app/objects.yaml' }],
    ['app/objects.yaml', { manifests: 'app/objects.yaml', emit: 'in-place' }],
    ['app/objects.yaml', { kustomize: 'app' }],
    ['app/kustomization.yaml', { kustomize: 'app' }],
    ['web/values.yaml', { helm: 'web' }],
    ['web/templates/web.yaml', { helm: 'web' }],
    ['generated/app/.tolerate.json', { kustomize: 'app' }],
  ])('in %s is named, for %j', async (file, app) => {
    const p = start(app, { ...kustomization('app', [deployment('web')]), ...webChart('web', '1.0.0') });
    await generate();
    p.write({ [file]: conflicted(p.read(file)) });
    expect((await failureOf(generate())).diagnostics).toMatchObject([
      { code: 'yaml-syntax', at: { file, line: 2 } },
    ]);
  });
});

describe('a generated file', () => {
  const files = { 'app.yaml': `${stream(deployment('web'))}mode: 644\n` };

  it('is up to date, and left as it is, after a formatter', async () => {
    const p = start({ manifests: 'app.yaml' }, files);
    await generate();
    for (const [name, text] of Object.entries(p.snapshot('generated')))
      p.write({
        [`generated/${name}`]: (await format(text, { filepath: name, tabWidth: 4 })).replaceAll('\n', '\r\n'),
      });
    const before = p.snapshot();
    expect((await generate({ check: true })).upToDate).toBe(true);
    await generate();
    expect(p.snapshot()).toEqual(before);
  });

  it('of a policy passes verify after a formatter', async () => {
    const p = start({ pods: { namespaces: ['jobs'] } });
    await generate();
    p.write({ 'generated/app/policy.yaml': p.yaml('generated/app/policy.yaml') });
    expect((await verify()).ok).toBe(true);
  });

  it('is out of date where a number is spelled so that Go reads another', async () => {
    const p = start({ manifests: 'app.yaml' }, files);
    await generate();
    p.write({ 'app.yaml': files['app.yaml'].replace('644', '0644') });
    expect((await generate({ check: true })).upToDate).toBe(false);
  });

  it('is out of date where a template gives it another header', async () => {
    const p = start(
      { manifests: 'app.yaml' },
      { ...files, 'mine/header.hbs': '# one\n' },
      { templates: 'mine' },
    );
    await generate();
    p.write({ 'mine/header.hbs': '# two\n' });
    expect((await generate({ check: true })).upToDate).toBe(false);
  });
});

describe('with --format json', () => {
  it.each([
    ...['generate', 'verify', 'audit', 'explain', 'schedule'].map((command) => [[command], 'missing-effect']),
    [['inspect', './absent'], 'not-found'],
    [['sets', '--nonsense'], 'usage'],
  ])('%j prints one object for an error', (args, code) => {
    const p = start({ manifests: 'app.yaml' }, { 'app.yaml': deployment('web') }, { tolerations: ['a=b'] });
    const { status, stdout } = p.run([...args, '--format', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, findings: [{ code }] });
    expect(status).toBe(2);
  });

  it('generate --stdout prints one object, with the text of each file', () => {
    const { stdout } = start({ helm: { paths: ['tolerations'] } }).run([
      'generate',
      '--stdout',
      '--format=json',
    ]);
    expect(JSON.parse(stdout).files).toMatchObject([
      { name: 'generated/app/values.yaml', text: expect.stringContaining('dedicated') },
    ]);
  });
});

it('names the file of an annotation from the top of the repository', () => {
  const p = enter({ '.git/HEAD': '', 'deploy/tolerate.yaml': { tolerations: ['a=b'], components: {} } });
  const run = () =>
    p.exec(process.execPath, [bin, 'verify'], { cwd: p.path('deploy'), env: { GITHUB_ACTIONS: 'true' } });
  expect(run).toThrow('::error file=deploy/tolerate.yaml,line=2,');
});
