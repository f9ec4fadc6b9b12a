import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { withoutNode } from './support/built.js';
import { chart, configMap, exists, INFRA, placements, pod } from './support/charts.js';
import { helms, objectsOf, project, tools } from './support/project.js';
import { root } from './support/tools.js';

const CHART = 'charts/shop';

function example() {
  const repo = project();
  const filter = (path) => basename(path) !== 'generated';
  cpSync(join(root, 'examples/argocd-plugin'), repo.dir, { recursive: true, filter });
  return repo;
}

/** As `ApplicationSourcePluginParameters.Environ` of Argo CD names them. */
const variablesOf = (parameters) =>
  parameters.flatMap(({ name, string, array = [] }) => {
    const base = `PARAM_${name.toUpperCase().replace(/[^A-Z0-9_]/g, '_')}`;
    return string === undefined ? array.map((item, index) => [`${base}_${index}`, item]) : [[base, string]];
  });

/** Runs `init` and `generate` for the example's Application, as argocd-cmp-server does. */
async function runSidecar(repo, helm, { parameters, ...variables } = {}) {
  const { metadata, spec } = repo.yaml('apps/shop.yaml');
  const env = {
    ...(await withoutNode(helm, 'bash', 'grep', 'mktemp', 'realpath', 'rm', 'sort')),
    ARGOCD_APP_NAME: metadata.name,
    ARGOCD_APP_NAMESPACE: spec.destination.namespace,
    ARGOCD_APP_SOURCE_PATH: spec.source.path,
    KUBE_VERSION: '',
    KUBE_API_VERSIONS: '',
    ...Object.fromEntries(variablesOf(parameters ?? spec.source.plugin.parameters)),
    ...variables,
  };
  const run = ({ command: [program, ...first], args }) =>
    promisify(execFile)(program, [...first, ...args], { cwd: repo.path(spec.source.path), env });
  const { init, generate } = repo.yaml('sidecar/plugin.yaml').spec;
  await run(init);
  return (await run(generate)).stdout;
}

describe.each(helms)('the Argo CD plugin, with Helm $major', ({ helm, major }) => {
  it.skipIf(!helm)('reaches every pod of the example, hooks included, and doubles nothing', async () => {
    const repo = example();
    // tolerate takes the plugin for a post-renderer, from which Helm 3 hides hooks.
    expect(repo.run(['generate'], { env: { TOLERATE_HELM: helm } }).status).toBe(major < 4 ? 1 : 0);
    const output = await runSidecar(repo, helm);
    expect(placements(output)).toEqual({ 'shop-web': [exists('spot'), INFRA], 'shop-migrate': [INFRA] });
    expect(objectsOf(output)).toMatchObject([
      { spec: { replicas: 3 } },
      { metadata: { annotations: { 'helm.sh/hook': 'pre-install,pre-upgrade' } } },
    ]);
  });

  it.skipIf(!helm)('gets the locked dependencies of a fresh clone', async () => {
    const served = project(chart('cache', { templates: { cache: pod('cache') } }));
    const server = createServer(({ url }, response) =>
      existsSync(served.path(url))
        ? response.end(readFileSync(served.path(url)))
        : response.writeHead(404).end(),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const repository = `http://127.0.0.1:${server.address().port}`;
    const publish = (version) => {
      served.exec(helm, ['package', 'cache', `--version=${version}`]);
      served.exec(helm, ['repo', 'index', '.']);
    };
    const dependencies = [{ name: 'cache', version: '1.x', repository }];
    const repo = example().write({
      [`${CHART}/Chart.yaml`]: { apiVersion: 'v2', name: 'shop', version: '1.0.0', dependencies },
    });
    publish('1.0.0');
    await promisify(execFile)(helm, ['dependency', 'update', repo.path(CHART)]);
    rmSync(repo.path(`${CHART}/charts`), { recursive: true });
    publish('1.1.0');
    expect(placements(await runSidecar(repo, helm, { parameters: [] })).cache).toEqual([INFRA]);
    expect(Object.keys(repo.snapshot(`${CHART}/charts`))).toEqual(['cache-1.0.0.tgz']);
  });
});

describe.skipIf(!tools.helm4)('the Argo CD plugin', () => {
  const seen =
    '{{ list .Release.Name .Release.Namespace .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "b.example/v1/B") .Values.replicas | join " " }}';
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'b' },
  };

  it.skipIf(!tools.kustomize)('has an example that passes the checks of CI', () => {
    const repo = example();
    const [generated, verified, audited] = [['generate'], ['verify', '--strict'], ['audit']].map((args) =>
      repo.run(args),
    );
    expect([generated.status, verified.status, audited.status]).toEqual([0, 0, 0]);
    expect(verified.stdout).toMatch(/Job shop-migrate +ok/);
  });

  it.each([
    [[], 'shop shop 33 true 5'],
    [[{ name: 'releaseName', string: 'till' }], 'till shop 33 true 5'],
  ])('gives helm what Argo CD would, with %j', async (more, wanted) => {
    const odd = 'a, "b" $(c).yaml';
    const repo = example().write({
      [`${CHART}/templates/seen.yaml`]: configMap('seen', seen),
      [`${CHART}/crds/b.yaml`]: crd,
      [`${CHART}/${odd}`]: { replicas: 5 },
      'specs/two.yaml': {
        components: { shop: { helm: '../charts/shop' }, other: { manifests: 'other.yaml' } },
        environments: { test: { use: ['everything'] }, prod: { tolerations: [INFRA] } },
      },
    });
    const output = await runSidecar(repo, tools.helm4, {
      ARGOCD_APP_NAME: 'team_shop',
      ARGOCD_APP_SOURCE_PATH: './charts/shop/',
      KUBE_VERSION: '1.33.2',
      KUBE_API_VERSIONS: 'a.example/v1,b.example/v1/B',
      parameters: [
        { name: 'spec', string: '../../specs/two.yaml' },
        { name: 'component', string: 'shop' },
        { name: 'env', string: 'prod' },
        { name: 'valueFiles', array: ['../../values/shop.yaml', odd] },
        ...more,
      ],
    });
    const objects = objectsOf(output);
    expect(objects).toContainEqual(crd);
    expect(objects.find(({ kind }) => kind === 'ConfigMap').data.setting).toBe(wanted);
    expect(objects.find(({ kind }) => kind === 'Job').spec.template.spec.tolerations).toEqual([INFRA]);
  });

  it.each([
    [{ name: 'valueFiles', array: ['gone.yaml'] }, 'no such file'],
    [{ name: 'valueFiles', array: ['../../../other/values.yaml'] }, 'outside the repository'],
    [{ name: 'valueFiles', array: ['link.yaml'] }, 'outside the repository'],
    [{ name: 'spec', string: '../../../other/tolerate.yaml' }, 'outside the repository'],
    [{ name: 'valueFiles', string: 'values.yaml' }, 'unknown parameter VALUEFILES'],
    [{ name: 'component', string: 'shopp' }, 'no component named "shopp"'],
  ])('fails, and so has nothing pruned, for %j', async (parameter, cause) => {
    const repo = example();
    symlinkSync(project({ 'values.yaml': '{}' }).path('values.yaml'), repo.path(`${CHART}/link.yaml`));
    await expect(runSidecar(repo, tools.helm4, { parameters: [parameter] })).rejects.toMatchObject({
      stderr: expect.stringContaining(cause),
    });
  });

  it.skipIf(!tools.kustomize)('has a Component that adds its sidecar to the repo server', () => {
    const spec = {
      containers: [{ name: 'argocd-repo-server', image: 'argocd' }],
      volumes: [{ name: 'plugins' }],
    };
    const repo = example().write({
      'kustomization.yaml': { resources: ['argocd.yaml'], components: ['sidecar'] },
      'argocd.yaml': {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name: 'argocd-repo-server' },
        spec: { template: { spec } },
      },
    });
    const { containers, volumes } = repo.build('.')[0].spec.template.spec;
    expect(containers).toMatchObject([spec.containers[0], { name: 'tolerate' }]);
    expect(volumes.map(({ name }) => name).sort()).toEqual(['plugins', 'tolerate-tmp']);
  });
});
