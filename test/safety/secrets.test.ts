import { chmodSync, readFileSync, statSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { fluxKustomization, helmRelease, holder } from '../sources/support.js';
import { chart, from, INFRA, pod } from '../support/charts.js';
import { deployment, exists, stream } from '../support/objects.js';
import { project, tools } from '../support/project.js';
import { SEED } from '../support/seeds.js';

const shop = chart('charts/shop', {
  values: { web: { tolerations: [] }, workers: [] },
  templates: {
    web: pod('web', from('.Values.web.tolerations')),
    workers: `{{ range .Values.workers }}\n---\n${pod('{{ .name }}', from('.tolerations'))}{{ end }}`,
    secret:
      'apiVersion: v1\nkind: Secret\nmetadata: {name: web}\ndata: {word: {{ .Values.word | default "" | b64enc | quote }} }\n',
  },
});
const secret = (word) => holder('Secret', 'web', { stringData: { word }, data: { other: btoa(word) } });
const listWith = (word) => ({ workers: [{ name: 'one', word, tolerations: [] }] });
const IN_LIST = { paths: ['workers[0].tolerations'] };
const application = (helm) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'shop' },
  spec: {
    destination: { namespace: 'shop' },
    source: { repoURL: 'https://git.example.com/a', path: 'charts/shop', helm },
  },
});
const helmfile = (fields) => ({
  'helmfile.yaml': { releases: [{ name: 'shop', chart: './charts/shop', ...fields }] },
});

/** For each kind of input: the component, the text of app/private.yaml with the word in it, and other files. */
const INPUTS = {
  'a Secret among manifests': (word) => [
    { manifests: 'app' },
    stream(secret(word)),
    { 'app/web.yaml': deployment('web') },
  ],
  'a workload that is edited in place': (word) => [
    { manifests: 'app', emit: 'in-place' },
    stream(deployment('web', { hostname: word }), secret(word)),
  ],
  'a kustomization': (word) => [
    { kustomize: 'app' },
    `word=${word}\n`,
    {
      'app/web.yaml': deployment('web'),
      'app/kustomization.yaml': {
        resources: ['web.yaml'],
        secretGenerator: [{ name: 'web', envs: ['private.yaml'] }],
      },
    },
  ],
  'a Secret that kustomize refuses': (word) => [
    { kustomize: 'app' },
    stream({ ...secret(word), metadata: {} }),
    { 'app/kustomization.yaml': { resources: ['private.yaml'] } },
  ],
  'values that are edited in place': (word) => [
    { helm: { chart: 'charts/shop', values: ['app/private.yaml'] }, emit: 'in-place' },
    stringify({ word }),
  ],
  'values that do not parse': (word) => [
    { helm: { chart: 'charts/shop', values: ['app/private.yaml'] } },
    `word: *${word}\n`,
  ],
  'values that the chart refuses': (word) => [
    { helm: { chart: 'charts/shop', values: ['app/private.yaml'] } },
    stringify({ word }),
    { 'charts/shop/templates/check.yaml': '{{ fail (print "too weak: " .Values.word) }}' },
  ],
  'a list in values': (word) => [
    { helm: { chart: 'charts/shop', values: ['app/private.yaml'], ...IN_LIST } },
    stringify(listWith(word)),
  ],
  'a list in a Secret of valuesFrom': (word) => [
    { flux: 'app/release.yaml', emit: 'in-place', helm: IN_LIST },
    stream(holder('Secret', 'values', { data: { 'values.yaml': btoa(stringify(listWith(word))) } })),
    {
      'app/release.yaml': helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'values' }] }),
      'cluster/apps.yaml': fluxKustomization('./app'),
    },
  ],
  'the values string of an Application': (word) => [
    { argocd: 'app/private.yaml' },
    stream(application({ values: stringify({ word }) })),
  ],
  'the values string of a HelmChart': (word) => [
    { k3s: 'app/private.yaml', helm: { chart: 'charts/shop' } },
    stream({
      apiVersion: 'helm.cattle.io/v1',
      kind: 'HelmChart',
      metadata: { name: 'shop' },
      spec: { valuesContent: stringify({ word }) },
    }),
  ],
  'a list in the values of a helmfile': (word) => [
    { helmfile: 'helmfile.yaml', helm: IN_LIST },
    stringify(listWith(word)),
    helmfile({ values: ['app/private.yaml'] }),
  ],
};

const GUARDS = {
  ignored: { '.gitignore': '/app/private.yaml\n' },
  filtered: { 'app/.gitattributes': '/private.yaml filter=seal\n' },
};

function repository(files, app) {
  const p = project({ ...shop, 'tolerate.yaml': { tolerations: [INFRA], components: { app } }, ...files });
  p.exec('git', ['init', '-q']);
  p.exec('git', ['config', 'filter.seal.clean', 'gzip']);
  return p;
}

describe.skipIf(!tools.helm4 || !tools.kustomize || !tools.helmfile)('a planted secret', () => {
  const names = Object.keys(INPUTS);
  const plants = fc.sample(
    fc.tuple(fc.stringMatching(/^z[a-z]{5}[0-9]{3}[a-z]{6}$/), fc.constantFrom(...Object.keys(GUARDS))),
    { seed: SEED, numRuns: names.length },
  );

  it.each(names.map((name, index) => [name, ...plants[index]]))(
    'in %s gets nowhere (%s, %s)',
    (name, word, guard) => {
      const [app, text, files] = INPUTS[name](word);
      const p = repository({ ...files, ...GUARDS[guard], 'app/private.yaml': text }, app);
      const cache = project({ 'nodes.yaml': { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } } });
      const said = [
        ['generate', '--check', '--wire'],
        ['generate', '--stdout'],
        ['generate', '--wire', '--format=json'],
        ['verify', '--format=markdown'],
        ['explain', '--format=json'],
        ['audit'],
        ['init', '--stdout'],
        ['inspect', 'charts/shop', '-f', 'app/private.yaml'],
        ['inject', '--check', '-t', 'a:NoSchedule', 'app'],
        ['schedule', '--nodes', cache.path('nodes.yaml'), '--format=html'],
      ].map((args) => p.run(args, { env: { XDG_CACHE_HOME: cache.dir, GITHUB_ACTIONS: 'true' } }));
      expect(said.filter(({ status }) => status === 4)).toEqual([]);

      const spellings = new RegExp(`${word}|${btoa(word)}`);
      expect(said.map(({ stdout, stderr }) => stdout + stderr).join('')).not.toMatch(spellings);
      for (const entry of Object.keys(cache.snapshot())) {
        const bytes = readFileSync(cache.path(entry));
        expect(String(entry.endsWith('.tgz') ? gunzipSync(bytes) : bytes)).not.toMatch(spellings);
      }
      p.exec('git', ['add', '-A']);
      expect(p.exec('git', ['diff', '--cached', '--text'])).not.toMatch(spellings);
    },
  );
});

describe('a file that Git guards', () => {
  const files = { 'app/private.yaml': secret('hunter2'), 'app/web.yaml': deployment('web') };

  it.each([
    ['ignored', 'is ignored by Git', {}],
    ['filtered', "passes through Git's filter seal", {}],
    ['ignored', 'is ignored by Git', { PATH: '' }],
    ['filtered', "passes through Git's filter seal", { PATH: '' }],
  ])('is not copied or dropped when it is %s', (guard, words, env) => {
    const p = repository({ ...files, ...GUARDS[guard] }, { manifests: 'app' });
    const { status, stderr } = p.run(['generate'], { env });
    expect(stderr).toContain(
      `app/private.yaml ${words}, and generated/app/resources/private.yaml would hold a copy`,
    );
    expect(stderr).toContain('emit: in-place');
    expect(JSON.parse(p.run(['generate', '--format', 'json'], { env }).stdout).findings[0].code).toBe(
      'would-leak',
    );
    expect(status).toBe(2);
    expect(p.exists('generated')).toBe(false);
  });

  it.each([
    ['the copy is ignored too', { '.gitignore': 'private.yaml\n' }],
    ['the copy gets the same filter', { '.gitattributes': 'private.yaml filter=seal\n' }],
  ])('is copied where %s, and not shown', (_, guard) => {
    const p = repository({ ...files, ...guard }, { manifests: 'app' });
    expect(p.run(['generate', '--check']).stdout).toContain('private.yaml\nThe lines are not shown');
    expect(p.run(['generate']).status).toBe(0);
    expect(p.read('generated/app/resources/private.yaml')).toContain('hunter2');
  });

  it('is no longer guarded once it is tracked', () => {
    const p = repository({ ...files, ...GUARDS.ignored }, { manifests: 'app' });
    p.exec('git', ['add', '--force', 'app']);
    expect(p.run(['generate']).status).toBe(0);
  });

  it.skipIf(!tools.helm4)('lends its tolerations to the values, which would hide them', () => {
    const values = { word: 'hunter2', web: { tolerations: [exists('private')] } };
    const p = repository(
      { 'app/private.yaml': values, ...GUARDS.filtered },
      { helm: { chart: 'charts/shop', values: ['app/private.yaml'] } },
    );
    expect(p.run(['generate']).status).toBe(0);
    expect(p.yaml('generated/app/values.yaml')).toEqual({ web: { tolerations: [exists('private'), INFRA] } });
  });
});

describe('a diff', () => {
  const specOf = (emit) => ({
    'tolerate.yaml': { tolerations: [INFRA], components: { app: { manifests: 'app', emit } } },
  });
  const secretOf = (stringData) => ({ 'app/secret.yaml': holder('Secret', 'web', { stringData }) });

  it('says which value of a Secret changed, and shows none', () => {
    const p = project({
      ...specOf('overlay'),
      'app/web.yaml': deployment('web'),
      ...secretOf({ one: 'hunter1', two: 'hunter2' }),
    });
    p.run(['generate']);
    p.write(secretOf({ one: 'hunter1', two: 'hunter3' }));
    const { status, stdout } = p.run(['generate', '--check']);
    expect(stdout).toContain(`   one: "***"\n-  two: "*** (before)"\n+  two: "*** (after)"\n`);
    expect(stdout).not.toContain('hunter');
    expect(status).toBe(1);
  });

  it.each([
    ['in a block', { privateKey: 'one\n\nhunter2\n' }],
    ['beside its name', { env: [{ name: 'DB_PASSWORD', value: 'hunter2' }] }],
    ['in an address', { url: 'postgres://shop:hunter2@db/shop' }],
  ])('shows no password %s', (_, pod) => {
    const p = project({ ...specOf('in-place'), 'app/web.yaml': deployment('web', pod) });
    const { stdout } = p.run(['generate', '--check']);
    expect(stdout).toContain('***');
    expect(stdout).not.toContain('hunter2');
  });

  it.each([
    ['in a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [secret('hunter2')] })],
    [
      'in a comment',
      '# was hunter2\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: b}\n',
    ],
    ['that does not parse', 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: hunter2\n'],
    [
      'that kubectl applied',
      stream({
        ...secret('a'),
        metadata: {
          name: 'a',
          annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{"a":"hunter2"}' },
        },
      }),
    ],
    [
      'under a telling key',
      stream(holder('ConfigMap', 'a', { data: { 'app.ini': 'port = 1\ndbPassword = hunter2\n' } })),
    ],
  ])('masks a secret %s', (_, text) => {
    const p = project({ ...specOf('overlay'), 'app/web.yaml': deployment('web'), 'app/other.yaml': text });
    const { status, stdout, stderr } = p.run(['generate', '--check']);
    expect(status === 2 ? stderr : stdout).toMatch(
      /\+\+\+ b\/generated\/app\/resources\/other.yaml|kustomize cannot build/,
    );
    expect(stdout + stderr).not.toContain('hunter2');
  });
});

describe.skipIf(!tools.helm4)('render -o', () => {
  const start = () => {
    const p = repository(
      { 'mine.yaml': { word: 'hunter2' } },
      { helm: { chart: 'charts/shop', values: ['mine.yaml'] } },
    );
    p.run(['generate']);
    return p;
  };

  it('replaces its own file, which is no more readable than its inputs', () => {
    const p = start();
    p.run(['render', '-o', 'out']);
    chmodSync(p.path('out/app.yaml'), 0o644);
    p.write({ 'mine.yaml': { word: 'hunter3' } });
    chmodSync(p.path('mine.yaml'), 0o600);
    expect(p.run(['render', '-o', 'out']).status).toBe(0);
    expect(p.read('out/app.yaml')).toContain(btoa('hunter3'));
    expect(statSync(p.path('out/app.yaml')).mode & 0o777).toBe(0o600);
  });

  it('leaves a file alone that it did not write', () => {
    const p = start().write({ 'out/app.yaml': 'mine: true\n' });
    const { status, stderr } = p.run(['render', '-o', 'out']);
    expect(stderr).toContain('out/app.yaml exists, and "tolerate render" did not write it');
    expect(status).toBe(2);
    expect(p.read('out/app.yaml')).toBe('mine: true\n');
  });
});
