import { describe, expect, it } from 'vitest';
import { init } from '../../../src/commands/init.js';
import { generate } from '../../../src/index.js';
import { fluxKustomization, lacksTools, listOf, OWN, shop } from '../../sources/support.js';
import { from, placements, pod } from '../../support/charts.js';
import { enter, failureOf } from '../../support/library.js';
import { deployment, kustomization, podOf, stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';

const spec = (top = {}) => ({
  'tolerate.yaml': { tolerations: ['a:NoSchedule'], components: { apps: { select: 'all' } }, ...top },
});
const repository = (files) => {
  const p = enter(files);
  p.exec('git', ['init', '-q']);
  const keys = (...values) =>
    placements(
      p.exec(tools.helm4, ['template', 'shop', './charts/shop', ...values.flatMap((file) => ['-f', file])]),
    )['shop-web'].map(({ key }) => key);
  return { ...p, keys };
};
const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === 'error');

const ROOT = {
  ...shop(),
  'charts/shop/values-east.yaml': { size: 1 },
  'charts/shop/values-west.yaml': listOf(OWN),
  'root/Chart.yaml': { apiVersion: 'v2', name: 'root', version: '1.0.0' },
  'root/values-east.yaml': { site: 'east' },
  'root/values-west.yaml': { site: 'west' },
  'root/templates/shop.yaml': `
    {{- with .Values.site }}
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: shop}
    spec:
      destination: {namespace: shop}
      source: {repoURL: "https://git.invalid/all.git", path: charts/shop, helm: {valueFiles: ["values-{{ . }}.yaml"]}}
    {{- end }}
  `,
};
const BY_ROOT = { deploy: [{ helm: { chart: 'root', values: 'root/values-{environment}.yaml' } }] };

describe.skipIf(lacksTools)('deploy', () => {
  it('is written by init for a chart of Applications, whose clusters can then differ', async () => {
    const p = repository(ROOT);
    await init({ toleration: ['a:NoSchedule'] });
    expect(p.yaml('tolerate.yaml')).toMatchObject({ ...BY_ROOT, environments: { east: {}, west: {} } });
    const both = () => ['east', 'west'].map((name) => p.keys(`charts/shop/values-${name}.yaml`));
    expect(errorsOf(await generate())).toEqual([]);
    expect(both()).toEqual([
      ['default', 'a'],
      ['own', 'a'],
    ]);
    p.write({
      ...spec({ ...BY_ROOT, environments: { east: { tolerations: ['e:NoSchedule'] }, west: {} } }),
      'charts/shop/values-west.yaml': { size: 2 },
    });
    expect(errorsOf(await generate())).toEqual([]);
    expect(both()).toEqual([
      ['default', 'a', 'e'],
      ['default', 'a'],
    ]);
  });

  it('is proposed for values files that nothing reads', async () => {
    repository({ ...ROOT, ...spec() });
    const fixes = errorsOf(await generate()).map(({ fix }) => fix);
    expect(fixes).toContainEqual(
      expect.stringContaining('deploy: [{helm: {chart: root, values: "root/values-{environment}.yaml"}}]'),
    );
    repository({
      ...ROOT,
      ...spec({
        components: {
          app: { helm: { chart: 'charts/shop', values: 'charts/shop/values.yaml' }, emit: 'in-place' },
        },
      }),
    });
    expect(errorsOf(await generate())).toMatchObject([
      { message: expect.stringContaining('values-east.yaml, values-west.yaml') },
    ]);
  });

  it('is proposed for a helm command, and then settles it', async () => {
    const command = 'install:\n\t$(HELM) upgrade --install shop ./charts/shop \\\n\t  -f live/a.yaml\n';
    const p = repository({ ...shop(), 'live/a.yaml': listOf(OWN), Makefile: command, ...spec() });
    const deploy = [{ helm: { chart: 'charts/shop', values: ['live/a.yaml'] } }];
    expect(errorsOf(await generate())).toContainEqual(
      expect.objectContaining({
        at: { file: 'Makefile', line: 2, column: 1 },
        fix: expect.stringContaining('{helm: {chart: charts/shop, values: [live/a.yaml]}}'),
      }),
    );
    p.write(spec({ deploy }));
    expect(errorsOf(await generate())).toEqual([]);
    expect([p.keys('live/a.yaml'), p.keys()]).toEqual([['own', 'a'], ['default']]);
  });

  it.each([
    [
      'Makefile',
      'CHART := charts/shop\nup:\n\t$(HELM) upgrade -i shop $(CHART) -f live/$(STAGE).yaml\n',
      '"live/{environment}.yaml"',
    ],
    [
      '.github/workflows/up.yml',
      'steps:\n  - run: >\n      helm upgrade -i shop\n      charts/shop\n      -f live/a.yaml\n',
      'live/a.yaml',
    ],
    [
      '.github/workflows/in.yml',
      'steps:\n  - working-directory: charts\n    run: helm upgrade -i shop ./shop -f ../live/a.yaml\n',
      'live/a.yaml',
    ],
    [
      'bin/up',
      'echo "Up" && helm upgrade -i echo charts/shop -f live/a.yaml ${DRY:+--dry-run}\n',
      'live/a.yaml',
    ],
    ['up.sh', 'helm upgrade -i shop charts/shop -f "$VALUES"\n', 'FILE'],
  ])('is proposed for a command that %s spreads out', async (name, text, values) => {
    repository({ ...shop(), 'live/a.yaml': listOf(OWN), [name]: text, ...spec() });
    expect(errorsOf(await generate()).map(({ fix }) => fix)).toContainEqual(
      expect.stringContaining(`{helm: {chart: charts/shop, values: [${values}]}}`),
    );
  });

  it.each([
    ['-f live/a.yaml -f live/b.yaml --set image.tag=$TAG', true],
    ['-f live/a.yaml -f "$MORE"', true],
    ['-f charts/shop/values.yaml -f live/a.yaml -f live/b.yaml', true],
    ['-f live/a.yaml', false],
    ['-f live/a.yaml -f live/b.yaml -f "$MORE"', false],
    ['-f live/a.yaml -f live/b.yaml --set worker.enabled=true', false],
  ])('settles a command with %s: %s', async (flags, ok) => {
    const deploy = [{ helm: { chart: 'charts/shop', values: ['live/a.yaml', 'live/b.yaml'] } }];
    const files = {
      'live/a.yaml': {},
      'live/b.yaml': {},
      'up.sh': `helm install shop charts/shop ${flags}\n`,
    };
    repository({ ...shop(), ...files, ...spec({ deploy }) });
    expect((await generate()).ok).toBe(ok);
  });

  it.skipIf(!tools.helmfile).each([
    ['up.sh', 'cd more && kubectl apply -f web.yaml'],
    ['up.sh', 'kubectl apply -f more/*.yaml'],
    ['up.sh', 'kubectl apply -Rf more'],
    ['up.sh', 'for each in more/*.yaml; do kubectl apply -f $each; done'],
    ['up.sh', 'helmfile apply --values more.yaml'],
    ['helmfile-hooks.yaml', 'hooks:\n  - command: kubectl\n    args: ["apply", "-f", "more/web.yaml"]'],
  ])('is missed where %s has: %s', async (name, text) => {
    const helmfile = { releases: [{ name: 'shop', chart: './charts/shop' }] };
    const files = { ...shop(), 'helmfile.yaml': helmfile, 'more/web.yaml': deployment('web') };
    const p = repository({ ...files, ...spec() });
    p.write({ Makefile: 'up:\n\thelm repo update && helmfile -f helmfile.yaml apply\n' });
    expect(errorsOf(await generate())).toEqual([]);
    p.write({ [name]: `${text}\n` });
    expect(errorsOf(await generate())).toMatchObject([{ code: 'not-checked', at: { file: name } }]);
  });

  it.each(['charts/shop/values-prod.yaml', 'charts/shop/env/prod.yaml', 'live/prod.yaml'])(
    'is asked for where %s fits the chart, and sets a list',
    async (file) => {
      const p = repository({ ...shop(), [file]: listOf(OWN), ...spec() });
      expect((await generate()).workloads).toMatchObject([{ status: 'not checked' }]);
      p.write(spec({ deploy: [{ helm: { chart: 'charts/shop', values: [file] } }] }));
      expect([errorsOf(await generate()), p.keys(file)]).toEqual([[], ['own', 'a']]);
    },
  );

  it('is not needed for a chart that has no other values file', async () => {
    repository({ ...shop({ web: pod('web', from('.Values.tolerations')) }), ...spec() });
    expect(await generate()).toMatchObject({ ok: true, findings: [] });
  });

  it('is asked for where a hidden folder has pods', async () => {
    const p = repository({
      'web.yaml': deployment('web'),
      ...kustomization('.k8s', [deployment('api')]),
      ...spec(),
    });
    expect(errorsOf(await generate())).toMatchObject([{ at: { file: '.k8s' } }]);
    p.write(spec({ deploy: [{ kustomize: '.k8s' }, { manifests: 'web.yaml' }] }));
    expect([errorsOf(await generate()), podOf(p.build('.k8s')[0]).tolerations.length]).toEqual([[], 1]);
  });

  it('settles only the command whose values it lists', async () => {
    const deploy = [{ helm: { chart: 'charts/shop', values: ['live/a.yaml'] } }];
    const script = ['a', 'b'].map((name) => `helm install shop charts/shop -f live/${name}.yaml\n`).join('');
    repository({
      ...shop(),
      'live/a.yaml': {},
      'live/b.yaml': listOf(OWN),
      'up.sh': script,
      ...spec({ deploy }),
    });
    expect(errorsOf(await generate())).toMatchObject([{ at: { file: 'up.sh', line: 2 } }]);
  });

  it("takes over from an edit of the chart's own values, in one run", async () => {
    const p = repository({ ...shop(), 'live/a.yaml': { replicas: 1 }, ...spec() });
    await generate();
    expect(p.keys()).toEqual(['default', 'a']);
    p.write(spec({ deploy: [{ helm: { chart: 'charts/shop', values: ['live/a.yaml'] } }] }));
    expect(errorsOf(await generate())).toEqual([]);
    expect([p.keys('live/a.yaml'), p.keys()]).toEqual([['default', 'a'], ['default']]);
  });

  it('is proposed for a template, and a hidden folder, that kubectl is given', async () => {
    const [web, filled, hidden] = ['web', 'filled', 'hidden'].map((name) => stream(deployment(name)));
    const script =
      'kubectl apply -f k8s\nenvsubst <k8s/b.yaml.in | kubectl apply -f -\nkubectl apply -f .k8s\n';
    repository({
      'k8s/a.yaml': web,
      'k8s/b.yaml.in': filled,
      '.k8s/c.yaml': hidden,
      'up.sh': script,
      ...spec(),
    });
    expect(
      errorsOf(await generate())
        .map(({ at }) => at.line)
        .sort(),
    ).toEqual([2, 3]);
  });

  it('is proposed for a kubectl command that applies what no deployer does', async () => {
    const p = repository({
      ...kustomization('apps', [deployment('web')]),
      ...kustomization('extra', [deployment('tool')]),
      'clusters/east/apps.yaml': fluxKustomization('./apps'),
      '.github/workflows/ship.yml':
        'steps:\n  # kubectl apply -k nothing\n  - run: kubectl apply -k apps\n  - run: kubectl apply -k extra\n',
      ...spec(),
    });
    expect(errorsOf(await generate())).toMatchObject([
      { at: { line: 4 }, fix: expect.stringContaining('deploy: [{kustomize: extra}]') },
    ]);
    p.write(spec({ deploy: [{ kustomize: 'extra' }] }));
    expect(errorsOf(await generate())).toEqual([]);
    expect(podOf(p.build('extra')[0]).tolerations).toHaveLength(1);
  });

  it('keeps a values file that clusters share as it is, and is red until their own is passed', async () => {
    const entry = (...values) => [{ helm: { chart: 'charts/shop', values } }];
    const environments = (...more) => ({
      east: { deploy: entry('common.yaml', ...more), tolerations: ['e:NoSchedule'] },
      west: { deploy: entry('common.yaml', 'west.yaml') },
    });
    const p = repository({
      ...shop(),
      'common.yaml': listOf(OWN),
      'west.yaml': { size: 1 },
      ...spec({ environments: environments() }),
    });
    const ours = 'generated/east/apps/common-shop/values.yaml';
    expect(errorsOf(await generate())).toMatchObject([{ fix: expect.stringContaining(ours) }]);
    p.write(spec({ environments: environments(ours) }));
    expect(errorsOf(await generate())).toEqual([]);
    expect([p.keys('common.yaml', ours), p.keys('common.yaml', 'west.yaml')]).toEqual([
      ['own', 'a', 'e'],
      ['own', 'a'],
    ]);
  });

  it('takes the manifests that it names, and no others', async () => {
    const p = repository({
      'live/web.yaml': deployment('web'),
      'old/web.yaml': deployment('old'),
      ...spec({ deploy: [{ manifests: 'live' }] }),
    });
    expect((await generate()).workloads).toMatchObject([
      { name: 'web', status: 'ok', clusters: ['default'] },
    ]);
    expect(podOf(p.yaml('old/web.yaml')).tolerations).toBeUndefined();
  });

  it.each([
    [{ kustomize: 'app' }, /did you mean "apps"/],
    [{ kustomize: 'bad' }, /kustomize cannot build bad/],
    [{ manifests: 'ap' }, /Choose from: apps, bad/],
    [{ helm: 'charts/shpo' }, /did you mean "charts\/shop"/],
    [{ helm: { chart: 'charts/shop', values: 'bad/kustomization.yaml' }, kustomize: 'apps' }, /exactly one/],
    [{ helm: { chart: 'charts/shop', values: 'absent.yaml' } }, /absent.yaml/],
  ])('refuses the entry %j', async (entry, message) => {
    repository({
      ...shop(),
      ...kustomization('apps', [deployment('web')]),
      'bad/kustomization.yaml': { resources: ['absent.yaml'] },
      ...spec({ deploy: [entry] }),
    });
    expect((await failureOf(generate())).message).toMatch(
      new RegExp(`tolerate.yaml:\\d+[^]*${message.source}`),
    );
  });
});
