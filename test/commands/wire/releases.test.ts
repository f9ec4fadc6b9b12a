import { symlinkSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { generate } from '../../../src/index.js';
import { helmChart } from '../../sources/k3s/support.js';
import {
  built,
  DEFAULT,
  fluxKustomization,
  helmRelease,
  lacksTools,
  listOf,
  OWN,
  repository,
  shop,
  holder,
} from '../../sources/support.js';
import { INFRA, placements, pod } from '../../support/charts.js';
import { codesOf } from '../../support/library.js';
import { kustomization } from '../../support/objects.js';
import { bin, helms, project, tools } from '../../support/project.js';
import { refusalIn, usersFiles, wireIn, withdrawn } from './support.js';

const COVERED = { 'shop-web': [DEFAULT, INFRA] };
const withFixedPod = () => shop({ fixed: pod('fixed') });
const generatedValues = (p, kind) => built(p, 'apps', kind).data['values.yaml'];

describe.skipIf(lacksTools)('a HelmRelease', () => {
  const clusters = () =>
    Object.fromEntries(
      ['prod', 'test'].flatMap((name) => [
        [`clusters/${name}/apps.yaml`, fluxKustomization(`./${name}`)],
        [`${name}/kustomization.yaml`, { resources: ['../apps'] }],
      ]),
    );
  const source = kustomization('apps', [helmRelease()]);

  it('that clusters share gets its Component once', async () => {
    const p = repository({ flux: 'apps/objects.yaml' }, { ...source, ...clusters() });
    expect(await wireIn(p)).toEqual(['apps/kustomization.yaml']);
    expect(p.pods(built(p, 'test').spec.values)).toEqual(COVERED);
  });

  it('gets a Component for each cluster that needs its own', async () => {
    const own = (name, ...list) => ({
      [`${name}/mine.yaml`]: holder('ConfigMap', 'mine', {
        data: { 'values.yaml': JSON.stringify(listOf(...list)) },
      }),
      [`${name}/kustomization.yaml`]: { resources: ['../apps', 'mine.yaml'] },
    });
    const shared = kustomization('apps', [
      helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'mine' }] }),
    ]);
    const p = repository({ flux: 'apps' }, { ...shared, ...clusters(), ...own('prod', OWN), ...own('test') });
    const before = usersFiles(p);
    await wireIn(p);
    expect(p.yaml('prod/kustomization.yaml').components).toEqual(['../generated/app/for/clusters-prod-apps']);
    expect(p.pods(built(p, 'prod').spec.values)).toEqual({ 'shop-web': [OWN, INFRA] });
    expect(await withdrawn(p)).toEqual(before);
  });

  it('reads a values file through a ConfigMap, and gets the patches for what that leaves', async () => {
    const p = repository({ flux: 'apps', emit: 'values' }, { ...source, ...clusters(), ...withFixedPod() });
    const before = usersFiles(p);
    expect(await wireIn(p)).toEqual(['apps/kustomization.yaml', 'apps/objects.yaml']);
    expect(p.pods(generatedValues(p, 'ConfigMap'))).toMatchObject(COVERED);
    expect(built(p, 'prod').spec).toMatchObject({
      valuesFrom: [{ kind: 'ConfigMap', name: built(p, 'prod', 'ConfigMap').metadata.name }],
      postRenderers: [{ kustomize: { patches: [{ target: { name: 'fixed' } }] } }],
    });
    expect(await withdrawn(p)).toEqual(before);
  });

  it('is not made to refer to a ConfigMap that another cluster would lack', async () => {
    const p = repository({ flux: 'apps', emit: 'values', via: 'prod' }, { ...source, ...clusters() });
    expect(await refusalIn(p)).toContain('clusters/test/apps.yaml uses that file too');
  });
});

describe.skipIf(lacksTools)('a values file', () => {
  const application = (source) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'shop' },
    spec: { destination: { namespace: 'shop' }, source: { repoURL: 'https://git.example/self', ...source } },
  });

  it.each([{ argocd: 'apps/app.yaml' }, { helm: { chart: 'charts/shop', values: ['own.yaml'] } }])(
    'goes last in the valueFiles of an Application, for %j',
    async (source) => {
      const app = application({ path: 'charts/shop', helm: { valueFiles: ['/own.yaml'] } });
      const p = repository({ ...source, emit: 'values' }, { 'apps/app.yaml': app, 'own.yaml': listOf(OWN) });
      await wireIn(p);
      const { valueFiles } = p.yaml('apps/app.yaml').spec.source.helm;
      expect(valueFiles[0]).toBe('/own.yaml');
      expect(p.pods(p.read(`charts/shop/${valueFiles[1]}`))).toEqual({ 'shop-web': [OWN, INFRA] });
    },
  );

  const set = (source, elements) => ({
    ...application(),
    kind: 'ApplicationSet',
    spec: {
      generators: [{ list: { elements } }],
      template: { metadata: { name: '{{name}}' }, spec: application(source).spec },
    },
  });

  it("goes into an ApplicationSet's template", async () => {
    const app = set({ path: 'charts/shop', helm: { releaseName: 'shop' } }, [{ name: 'a' }, { name: 'b' }]);
    const p = repository({ argocd: 'apps/app.yaml', emit: 'values' }, { 'apps/app.yaml': app });
    const before = usersFiles(p);
    await wireIn(p);
    const [file] = p.yaml('apps/app.yaml').spec.template.spec.source.helm.valueFiles;
    expect(p.pods(p.read(`charts/shop/${file}`))).toEqual(COVERED);
    expect(await withdrawn(p)).toEqual(before);
  });

  it('is not given to the other charts of an ApplicationSet', async () => {
    const app = set({ path: 'charts/{{name}}' }, [{ name: 'shop' }, { name: 'other' }]);
    const files = { 'apps/app.yaml': app, ...shop({}, 'charts/other') };
    const p = repository({ argocd: 'apps/app.yaml', emit: 'values', helm: { chart: 'charts/shop' } }, files);
    expect(await refusalIn(p)).toContain('have different charts');
  });

  it('is left to the user where an Application cannot name it', async () => {
    const app = { argocd: 'apps/app.yaml', emit: 'values', helm: { chart: 'charts/shop' } };
    const p = repository(app, { 'apps/app.yaml': application({ chart: 'shop' }) });
    expect(await refusalIn(p)).toContain('needs a source with a "ref"');
  });

  it('reaches a k3s HelmChart through a Secret, once Kustomize can load it', async () => {
    const app = { k3s: 'apps', emit: 'values', helm: { chart: 'charts/shop' } };
    const p = repository(app, kustomization('apps', [helmChart()]));
    expect(await refusalIn(p)).toContain('Set "output" to a folder inside apps');
    p.respec({ output: 'apps/generated' });
    await wireIn(p);
    const { data } = p.build('apps').find(({ kind }) => kind === 'Secret');
    expect(p.pods(Buffer.from(data['values.yaml'], 'base64').toString())).toEqual(COVERED);
  });

  it("goes into a kustomization's helmCharts", async () => {
    const p = repository(
      { helm: { chart: 'charts/shop', release: 'shop', values: ['own.yaml'] } },
      {
        'kustomization.yaml': { helmCharts: [{ name: 'shop', releaseName: 'shop', valuesFile: 'own.yaml' }] },
        'own.yaml': listOf(OWN),
      },
    );
    await wireIn(p);
    const text = p.exec(tools.kustomize, ['build', '--enable-helm', `--helm-command=${tools.helm4}`]);
    expect(placements(text)).toEqual({ 'shop-web': [OWN, INFRA] });
  });
});

/** Puts tolerate and one helm on the PATH, with no plugin. */
function install(helm) {
  const home = project();
  symlinkSync(bin, home.path('tolerate'));
  vi.stubEnv(
    'PATH',
    [home.dir, dirname(helm), dirname(tools.helmfile ?? helm), process.env.PATH].join(delimiter),
  );
  vi.stubEnv('TOLERATE_HELM', helm);
  vi.stubEnv('HELM_DATA_HOME', home.path('data'));
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe.skipIf(lacksTools || !tools.helmfile)('a helmfile release', () => {
  const template = (p, file) =>
    placements(p.exec(tools.helmfile, ['template', `--file=${file}`, `--helm-binary=${tools.helm4}`]));
  const RELEASE = 'releases:\n- name: shop\n  chart: ../charts/shop\n';

  it('lists our values last, in a helmfile that is a template', async () => {
    const file = 'env/helmfile.yaml.gotmpl';
    const text = `{{ if true }}\n${RELEASE}  namespace: {{ "shop" }}\n  values: [own.yaml]\n{{ end }}\n`;
    const p = repository({ helmfile: file }, { [file]: text, 'env/own.yaml': listOf(OWN) });
    await wireIn(p);
    expect(template(p, file)).toEqual({ 'shop-web': [OWN, INFRA] });
    expect((await withdrawn(p))[file]).toBe(text);
  });

  it.each(helms.filter(({ helm }) => helm))('gets its post-renderer, under Helm $major', async ({ helm }) => {
    install(helm);
    const file = 'env/helmfile.yaml';
    const p = repository({ helmfile: file }, { [file]: RELEASE, ...withFixedPod() });
    const { stderr } = p.run(['generate', '--wire']);
    const [, command = 'helmfile'] = /deploy with: (.*) apply/.exec(stderr) ?? [];
    const text = p.exec('sh', ['-c', `${command} template --file=${file}`]);
    expect(placements(text)).toEqual({ ...COVERED, fixed: [INFRA] });
    expect(await wireIn(p)).toEqual([]);

    p.write({ 'charts/shop/templates/fixed.yaml': '' });
    await generate();
    expect(Object.keys(p.yaml(file).releases[0])).toEqual(['name', 'chart', 'values']);
  });

  it('says what its post-renderer needs', async () => {
    repository({ helmfile: 'env' }, { 'env/helmfile.yaml': RELEASE, ...withFixedPod() });
    expect(codesOf(await generate({ wire: true }))).toContain('not-wired');
  });

  const other = '- {name: other, chart: ../charts/shop';
  const environments = 'environments: {default: {}, test: {}}\n---\n';
  it.each([
    ['shares its list', `${RELEASE}  values: &all [own.yaml]\n${other}, values: *all}\n`],
    [
      'merges its list',
      `templates: {all: &all {values: [own.yaml]}}\n${RELEASE}  <<: *all\n${other}, <<: *all}\n`,
    ],
    ['inherits its list', `templates: {all: {values: [own.yaml]}}\n${RELEASE}  inherit: [{template: all}]\n`],
    [
      'has a file for each environment',
      `${environments}${RELEASE}  values: ["{{ .Environment.Name }}.yaml"]\n`,
    ],
    [
      'has a file in one environment',
      `${environments}${RELEASE}  values:\n  - own.yaml\n{{ if eq .Environment.Name "test" }}\n  - test.yaml\n{{ end }}\n`,
    ],
  ])('that %s is wired, keeps each list, and comes off again', async (_, text) => {
    const file = 'env/helmfile.yaml.gotmpl';
    const lists = { own: OWN, default: OWN, test: DEFAULT };
    const p = repository(
      { helmfile: { path: 'env', name: 'shop' } },
      {
        [file]: text,
        ...Object.fromEntries(
          Object.entries(lists).map(([name, entry]) => [`env/${name}.yaml`, listOf(entry)]),
        ),
      },
    );
    expect((await generate()).ok).toBe(true);
    for (const name of text.includes('test') ? ['default', 'test'] : ['default']) {
      const words = ['template', `--file=${file}`, `--environment=${name}`, `--helm-binary=${tools.helm4}`];
      expect(placements(p.exec(tools.helmfile, words))).toEqual({
        'shop-web': [lists[name], INFRA],
        ...(text.includes('other') && { 'other-web': [OWN] }),
      });
    }
    expect((await generate({ check: true })).ok).toBe(true);
    expect((await withdrawn(p))[file]).toBe(text);
  });

  it('gives each environment of the spec its own entry, and the others none', async () => {
    const file = 'env/helmfile.yaml';
    const p = repository(
      { helmfile: { path: 'env', environment: '{environment}' } },
      { [file]: `environments: {a: {}, b: {}, c: {}}\n---\n${RELEASE}` },
      { environments: { a: {}, b: { tolerations: [OWN] } } },
    );
    await generate({ env: 'a' });
    expect((await generate()).ok).toBe(true);
    const podOf = (name) =>
      placements(
        p.exec(tools.helmfile, [
          'template',
          `--file=${file}`,
          `--environment=${name}`,
          `--helm-binary=${tools.helm4}`,
        ]),
      )['shop-web'];
    expect(['a', 'b', 'c'].map(podOf)).toEqual([[DEFAULT, INFRA], [DEFAULT, INFRA, OWN], [DEFAULT]]);
    p.respec({ environments: { b: { tolerations: [OWN] } } });
    expect((await generate()).ok).toBe(true);
    expect(['a', 'b'].map(podOf)).toEqual([[DEFAULT], [DEFAULT, INFRA, OWN]]);
  });

  it('is left to the user where a template makes it', async () => {
    const text = `releases:\n{{ range list "shop" }}\n- name: {{ . }}\n  chart: ../charts/shop\n{{ end }}\n`;
    const p = repository({ helmfile: { path: 'env', name: 'shop' } }, { 'env/helmfile.yaml.gotmpl': text });
    expect(await refusalIn(p)).toContain('without running its templates');
  });
});

describe.skipIf(lacksTools)('the line for a release that is installed by hand', () => {
  it.each(helms.filter(({ helm }) => helm))('covers every pod, under Helm $major', ({ helm }) => {
    install(helm);
    const p = repository({ helm: { chart: 'charts/shop', release: 'shop' } }, withFixedPod());
    const [, line] = /^wire in app: (.*)/m.exec(p.run(['generate']).stderr);
    const text = p.exec('sh', ['-c', line.replace('upgrade --install', 'template')]);
    expect(placements(text)).toEqual({ ...COVERED, fixed: [INFRA] });
  });
});
