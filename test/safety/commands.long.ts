import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { chart, from, INFRA, placements, pod } from '../support/charts.js';
import { deployment, stream } from '../support/objects.js';
import { bin, helms, project, tools } from '../support/project.js';

const web = chart('charts/web', {
  values: { tolerations: [] },
  templates: {
    web: pod('web', from('.Values.tolerations')),
    secret:
      'apiVersion: v1\nkind: Secret\nmetadata: {name: web}\nstringData: {word: {{ quote .Values.word }} }\n',
  },
});

/** A Git repository whose files name RUN, a script that leaves a trace. */
function planted(files, component = { helmfile: 'deploy' }) {
  const outside = project();
  outside.write({
    run: `#!/bin/sh\necho >> ${outside.path('ran')}\n[ $# -gt 0 ] || cat\n`,
    store: 'hunter2',
  });
  chmodSync(outside.path('run'), 0o755);
  const filled = (text) =>
    text.replaceAll('RUN', outside.path('run')).replaceAll('STORE', outside.path('store'));
  const p = project({
    ...web,
    'tolerate.yaml': { tolerations: [INFRA], components: { app: component } },
    ...Object.fromEntries(
      Object.entries(files).map(([name, text]) => [
        name,
        filled(typeof text === 'function' ? text(filled) : text),
      ]),
    ),
  });
  p.exec('git', ['init', '-q']);
  /** What the commands print, in the order of a first use. */
  const everything = (env) =>
    [['init', '--stdout'], ['generate', '--wire'], ['verify'], ['render'], ['audit']]
      .map((args) => p.run([...args, '--offline'], { env }))
      .map(({ stdout, stderr }) => stdout + stderr)
      .join('');
  return { ...p, outside, hasRun: () => outside.exists('ran'), everything };
}

const release = (more = '') => `releases:\n  - name: web\n    chart: ../charts/web\n    ${more}\n`;
const hooks = (event) => `hooks: [{events: [${event}], command: RUN, args: [x]}]`;
const ENVIRONMENTS = 'environments: {default: {}, prod: {}}\n---\n';
const [PLAIN, TEMPLATE] = ['deploy/helmfile.yaml', 'deploy/helmfile.yaml.gotmpl'];
const withValues = (name, text) => ({ [PLAIN]: release(`values: [${name}]`), [`deploy/${name}`]: text });

describe.skipIf(!tools.helmfile || !tools.helm3 || !tools.kustomize)('a helmfile', () => {
  const env = { TOLERATE_HELM: tools.helm3 };
  const NEEDED = {
    'exec in the helmfile': {
      [TEMPLATE]: `${ENVIRONMENTS}{{ if exec "RUN" (list "x") }}{{ end }}\n${release()}`,
    },
    'envExec in values': withValues('v.yaml.gotmpl', 'word: {{ envExec (dict) "RUN" (list "x") | quote }}'),
    'exec that tpl puts together': withValues(
      'v.yaml.gotmpl',
      'word: {{ tpl (print "{{ ex" "ec `RUN` (list `x`) }" "}") . | quote }}',
    ),
    'exec in the values of an environment': {
      [PLAIN]: `environments: {default: {values: [env.yaml.gotmpl]}}\n---\n${release()}`,
      'deploy/env.yaml.gotmpl': 'a: {{ exec "RUN" (list "x") | quote }}',
    },
    'exec in a template of the release': { [PLAIN]: release(`namespace: 'a{{ exec "RUN" (list "x") }}'`) },
    'a hook of the release': { [PLAIN]: release(hooks('prepare,cleanup')) },
    'a hook of the helmfile': { [PLAIN]: `${hooks('prepare')}\n${release()}` },
    'a hook in a hidden base': {
      [PLAIN]: `bases: [../.base/b.txt]\n---\n${release()}`,
      '.base/b.txt': hooks('prepare'),
    },
    'a hook in a nested helmfile': {
      [PLAIN]: 'helmfiles: [../inner/h.yaml]',
      'inner/h.yaml': release(hooks('prepare')),
    },
    'a hook that is spelled with escapes': {
      [PLAIN]: release(hooks('"\\x70repare"').replace('hooks', '"h\\x6foks"')),
    },
    'a hook that a template decodes': {
      [TEMPLATE]: (filled) => release(`{{ b64dec "${btoa(filled(hooks('prepare')))}" }}`),
    },
    'a post-renderer': { [PLAIN]: release('postRenderer: RUN') },
    'a default post-renderer': { [PLAIN]: `helmDefaults: {postRenderer: RUN}\n${release()}` },
    'a post-renderer among the arguments': {
      [PLAIN]: `helmDefaults: {args: [--post-renderer=RUN]}\n${release()}`,
    },
  };

  it.each(Object.keys(NEEDED))('runs %s only with consent, and is in doubt without', (name) => {
    const p = planted(NEEDED[name]);
    expect(p.everything(env)).toContain('--allow-exec');
    const { ok, findings } = JSON.parse(p.run(['verify', '--strict', '--format', 'json'], { env }).stdout);
    expect(ok).toBe(false);
    expect(findings.filter(({ code }) => ['needs-consent', 'not-checked'].includes(code))).not.toEqual([]);
    expect(p.hasRun()).toBe(false);

    expect(p.run(['generate', '--wire', '--allow-exec'], { env }).status).toBe(0);
    const verified = p.run(['verify', '--strict'], { env: { ...env, TOLERATE_ALLOW_EXEC: 'true' } });
    expect(verified.stdout).toMatch(/Deployment web +ok/);
    expect(p.hasRun()).toBe(true);
  });

  const NEEDLESS = {
    'a hook that only cleans up': { [PLAIN]: release(hooks('cleanup')) },
    'a hook that runs on sync': { [PLAIN]: release(hooks('presync')) },
    'programs of its own': {
      [PLAIN]: `helmBinary: RUN\nkustomizeBinary: RUN\n${release('forceNamespace: a')}`,
    },
    'a file that a template reads': {
      ...withValues('v.yaml.gotmpl', 'word: {{ "x" | cat (readFile "word") | quote }}'),
      'deploy/word': 'a }} b',
    },
    'a reference under set': { [PLAIN]: release("set: [{name: word, value: 'ref+file://STORE'}]") },
    'a reference to a command': { [PLAIN]: release("values: [{word: 'ref+exec://RUN?args=x'}]") },
    'a reference in a template': withValues('v.yaml.gotmpl', 'word: ref+file://STORE'),
    'a reference that a template fetches': withValues(
      'v.yaml.gotmpl',
      'word: {{ fetchSecretValue "ref+file://STORE" }}',
    ),
    'a reference that a template puts together': withValues(
      'v.yaml.gotmpl',
      'word: {{ print "re" "f+file://STORE" }}',
    ),
    'a reference in a file beside a template': {
      [PLAIN]: release('values: [../plain.yaml, v.yaml.gotmpl]'),
      'plain.yaml': 'word: ref+exec://RUN?args=x',
      'deploy/v.yaml.gotmpl': 'a: b',
    },
  };

  it.each(Object.keys(NEEDLESS))('needs no consent for %s, and starts and fetches nothing', (name) => {
    const p = planted(NEEDLESS[name]);
    expect(p.everything(env)).not.toMatch(/hunter2|aHVudGVyMg|TolerateOff|--allow-exec/);
    expect(p.run(['verify', '--strict'], { env }).stdout).toMatch(/Deployment (?:a\/)?web +ok/);
    expect(p.hasRun()).toBe(false);
  });

  it('has no reference resolved with consent either', () => {
    const p = planted(NEEDLESS['a reference that a template fetches']);
    const said = p.everything({ ...env, TOLERATE_ALLOW_EXEC: '1' });
    expect(said).toContain('ref+file://');
    expect(said).not.toContain('hunter2');
  });

  it('runs no hook that a symlink leads to', () => {
    const p = planted({
      [PLAIN]: `bases: [../link/b.yaml]\n---\n${release()}`,
      'real/b.yaml': hooks('prepare'),
    });
    symlinkSync('real', p.path('link'));
    expect(p.everything(env)).toContain('prepare hook');
    expect(p.hasRun()).toBe(false);
  });

  it('starts no function of a transformer', () => {
    const annotations = `{config.kubernetes.io/function: 'container: {image: example.com/fn}'}`;
    const p = planted({
      [PLAIN]: release(
        `transformers: [{apiVersion: a/v1, kind: Fn, metadata: {name: fn, annotations: ${annotations}}}]`,
      ),
    });
    symlinkSync(p.outside.path('run'), p.outside.path('docker'));
    const PATH = `${p.outside.dir}:${process.env.PATH}`;
    expect(p.everything({ ...env, PATH })).toContain('--allow-exec');
    expect(p.hasRun()).toBe(false);
  });

  it('runs tolerate as its post-renderer without consent', () => {
    const p = planted({
      [PLAIN]: release('forceNamespace: a'),
      'charts/web/templates/fixed.yaml': pod('fixed'),
    });
    p.outside.write({ tolerate: `#!/bin/sh\nexec ${process.execPath} ${bin} "$@"\n` });
    chmodSync(p.outside.path('tolerate'), 0o755);
    const options = { env: { ...env, PATH: `${p.outside.dir}:${process.env.PATH}` } };
    p.run(['generate', '--wire'], options);
    expect(p.run(['verify', '--strict'], options)).toMatchObject({ status: 0 });
    expect(placements(p.run(['render'], options).stdout).fixed).toEqual([INFRA]);
  });
});

describe.skipIf(!tools.kustomize || !tools.helm3 || !tools.helm4)('a kustomization', () => {
  const KUSTOMIZE = { kustomize: 'deploy' };
  const workloads = { 'deploy/web.yaml': stream(deployment('web')) };
  const withChart = (fields) => `helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: web, ${fields}}]\n`;

  it.each([
    [
      'a function',
      {
        'deploy/kustomization.yaml': 'resources: [web.yaml]\ntransformers: [fn.yaml]',
        'deploy/fn.yaml':
          "apiVersion: a/v1\nkind: Fn\nmetadata: {name: fn, annotations: {config.kubernetes.io/function: 'exec: {path: RUN}'}}",
      },
    ],
    [
      'an option as the name of a release',
      { 'deploy/kustomization.yaml': withChart('releaseName: --post-renderer=RUN') },
    ],
    [
      'an option as the ref of a base',
      { 'deploy/kustomization.yaml': "resources: ['file:///nowhere.git?ref=--upload-pack=RUN%20x']" },
    ],
  ])('runs no command that it names in %s', (_, files) => {
    const p = planted({ ...workloads, ...files }, KUSTOMIZE);
    p.everything({ TOLERATE_HELM: tools.helm3 });
    expect(p.run(['generate'], { env: { TOLERATE_HELM: tools.helm3 } }).status).toBeGreaterThan(1);
    expect(p.hasRun()).toBe(false);
  });

  it.each(helms)('has helm $major load no plugin of the checkout', ({ helm }) => {
    const p = planted(
      {
        'deploy/kustomization.yaml':
          withChart('releaseName: web').replace('{chartHome', '{configHome: HOME, chartHome') +
          'generators: [pull.yaml]',
        'deploy/pull.yaml':
          'apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: a}\nname: other\nrepo: own://charts\nconfigHome: HOME',
        'home/.data/plugins/own/plugin.yaml':
          'name: own\nversion: 1.0.0\ndownloaders: [{command: get, protocols: [own]}]',
      },
      KUSTOMIZE,
    );
    for (const name of ['deploy/kustomization.yaml', 'deploy/pull.yaml'])
      p.write({ [name]: p.read(name).replace('HOME', p.path('home')) });
    symlinkSync(p.outside.path('run'), p.path('home/.data/plugins/own/get'));
    p.everything({ TOLERATE_HELM: helm });
    expect(p.hasRun()).toBe(false);
    const flags = ['--enable-helm', '--helm-command', helm, '--load-restrictor=LoadRestrictionsNone'];
    expect(() => p.build('deploy', ...flags)).toThrow();
    expect(p.hasRun()).toBe(true);
  });
});

it("runs none of Git's commands: no monitor, no filter, and none of a repository inside the checkout", () => {
  const p = planted(
    {
      'bare/app/web.yaml': stream(deployment('web')),
      '.gitattributes': 'other.yaml filter=own',
      'other.yaml': 'a: b',
    },
    { manifests: 'bare/app' },
  );
  p.exec('git', ['init', '-q', '--bare', 'bare']);
  p.exec('git', ['add', '.']);
  for (const file of ['.git/config', 'bare/config'])
    for (const key of ['core.fsmonitor', 'filter.own.clean'])
      p.exec('git', ['config', '--file', file, key, p.outside.path('run')]);
  expect(p.everything()).toContain('created generated/app/resources/web.yaml');
  expect(p.hasRun()).toBe(false);
});
