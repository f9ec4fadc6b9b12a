import { mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../../src/index.js';
import { mirrorOf } from '../../../src/repo/mirrors.js';
import { fluxKustomization, helmRelease, lacksTools } from '../../sources/support.js';
import { chartServer, packedWeb, webChart } from '../../support/chart-server.js';
import { chart, pod } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';
import { deployment, exists, stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import {
  FLUX,
  fluxSource,
  fromHelmRepository,
  fromOciRepository,
  NOWHERE,
  renderedCopies,
  setUp,
} from './support.js';

const OFFLINE = { offline: true };
const REGISTRY = 'oci://127.0.0.1:9/charts';
const GIT = `${NOWHERE}/team/platform`;

function pack(p, folder, ...versions) {
  mkdirSync(p.path(folder), { recursive: true });
  for (const version of versions) writeFileSync(p.path(`${folder}/web-${version}.tgz`), packedWeb(version));
}

/** The status of each pod, with its details. */
async function verdicts() {
  await generate(OFFLINE);
  return (await verify(OFFLINE)).workloads.map(({ status, details }) => [status, ...details].join(': '));
}

const application = (...sources) => ({
  'app.yaml': {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'web' },
    spec: { destination: { namespace: 'shop' }, sources },
  },
});
const ARGOCD = { argocd: 'app.yaml', emit: 'in-place' };
const helmCharts = (version) => ({
  'base/kustomization.yaml': { helmCharts: [{ name: 'web', repo: NOWHERE, version, releaseName: 'web' }] },
});
const k3sChart = (version) => ({
  'chart.yaml': {
    apiVersion: 'helm.cattle.io/v1',
    kind: 'HelmChart',
    metadata: { name: 'web', namespace: 'shop' },
    spec: { repo: NOWHERE, chart: 'web', version },
  },
});
const umbrella = (version) => chart('all', { dependencies: [{ name: 'web', version, repository: NOWHERE }] });

describe('mirrorOf', () => {
  const mirrors = [
    'https://a.test',
    'https://a.test/x/',
    'oci://a.test/x',
    'b.test:5000',
    'https://c.test/o/r.git',
    'oci://',
  ];
  it.each([
    ['https://a.test/x/web', 'https://a.test/x/', '/web'],
    ['https://a.test/xy/web', 'https://a.test', '/xy/web'],
    ['https://me:secret@A.test/web', 'https://a.test', '/web'],
    ['oci://a.test/x/web', 'oci://a.test/x', '/web'],
    ['oci://b.test:5000/web', 'b.test:5000', '/web'],
    ['oci://b.test:5001/web', 'oci://', '/b.test:5001/web'],
    ['git@c.test:o/r', 'https://c.test/o/r.git', ''],
    ['ssh://git@c.test/o/r.git', 'https://c.test/o/r.git', ''],
    ['https://a.test.example/web', undefined, undefined],
  ])('gives %s the mirror of %s', (url, prefix, rest) => {
    const found = mirrorOf(
      url,
      mirrors.map((each) => ({ prefix: each })),
    );
    expect([found?.prefix, found?.rest]).toEqual([prefix, rest]);
  });
});

describe.skipIf(lacksTools)('a mirror that is a folder', () => {
  const mirrors = { [NOWHERE]: 'vendor', 'oci://127.0.0.1:9': 'vendor' };
  const index = { entries: { web: [{ version: '1.0.0', urls: ['pool/web-1.0.0.tgz'] }] } };

  it.each([
    ['unpacked charts', (p) => p.write(webChart('vendor/web', '1.0.0'))],
    ['the chart itself', (p) => p.write(webChart('vendor', '1.0.0'))],
    ['archives', (p) => pack(p, 'vendor', '1.0.0', '2.0.0')],
    ['an index', (p) => pack(p.write({ 'vendor/index.yaml': index }), 'vendor/pool', '1.0.0')],
  ])('may hold %s', async (_, fill) => {
    fill(setUp(FLUX, { files: fromHelmRepository(NOWHERE, '1.x'), mirrors }));
    expect(await renderedCopies(OFFLINE)).toEqual(['v1.0.0']);
  });

  it.each([
    ['a HelmRepository', FLUX, (version) => fromHelmRepository(NOWHERE, version)],
    ['an OCIRepository', FLUX, (tag) => fromOciRepository({ url: `${REGISTRY}/web`, ref: { tag } })],
    [
      'an Application',
      ARGOCD,
      (targetRevision) => application({ repoURL: NOWHERE, chart: 'web', targetRevision }),
    ],
    ['a HelmChart of k3s', { k3s: 'chart.yaml', emit: 'in-place' }, k3sChart],
    ['a dependency', { helm: 'all' }, umbrella],
    ['helmCharts', { kustomize: 'base' }, helmCharts],
    [
      'helm.chart',
      { ...FLUX, helm: { chart: 'vendor/web' } },
      (version) => fromHelmRepository(NOWHERE, version),
    ],
  ])('serves %s, and is not checked once another version is deployed', async (_, app, filesOf) => {
    const p = setUp(app, { files: { ...filesOf('1.0.0'), ...webChart('vendor/web', '1.0.0') }, mirrors });
    expect(await verdicts()).toEqual(['ok']);
    p.write(filesOf('2.0.0'));
    expect(await verdicts()).toEqual([
      expect.stringMatching(/^not checked: .*vendor\/web .*1\.0\.0.*2\.0\.0/),
    ]);
  });

  it.skipIf(!tools.helmfile)('serves a helmfile release, also where helmfile renders it', async () => {
    const releases = [{ name: 'web', chart: 'team/web', version: '1.0.0', values: ['values.yaml'] }];
    const files = {
      'helmfile.yaml': { repositories: [{ name: 'team', url: NOWHERE }], releases },
      'values.yaml': { a: 1 },
    };
    pack(setUp({ helmfile: 'helmfile.yaml', emit: 'in-place' }, { files, mirrors }), 'vendor', '1.0.0');
    expect(await verdicts()).toEqual(['ok']);
  });

  it('is named with both versions where the release does not render with it', async () => {
    const broken = { 'vendor/web/templates/new.yaml': '{{ fail "renamed" }}' };
    const source = fromOciRepository({ url: `${REGISTRY}/web`, ref: { tag: '2.0.0' } });
    setUp(FLUX, { files: { ...source, ...webChart('vendor/web', '1.0.0'), ...broken }, mirrors });
    await expect(generate()).rejects.toThrow(/renamed[^]*1\.0\.0.*2\.0\.0/);
  });

  it('cannot vouch for a tag that is no version', async () => {
    setUp(FLUX, {
      files: { ...fromOciRepository({ url: `${REGISTRY}/web` }), ...webChart('vendor/web', '1.0.0') },
      mirrors,
    });
    expect(await verdicts()).toEqual([expect.stringMatching(/^not checked: .*the tag latest/)]);
  });

  it.each([
    [{ semver: '>=1.0.0-0', semverFilter: '-rc' }, '1.0.0'],
    [{ tag: '1.0.0_up2' }, '1.0.0+up1'],
  ])('does not take for %j a copy of %s', async (ref, version) => {
    const files = {
      ...fromOciRepository({ url: `${REGISTRY}/web`, ref }),
      ...webChart('vendor/web', version, 'a'),
    };
    setUp(FLUX, { files, mirrors });
    expect(await verdicts()).toEqual([expect.stringMatching(/^not checked: the chart vendor/)]);
  });

  it('names a chart that it lacks', async () => {
    setUp(FLUX, {
      files: { ...fromHelmRepository(NOWHERE, '1.0.0'), ...chart('vendor/other', {}) },
      mirrors,
    });
    const { exitCode, message } = await failureOf(generate());
    expect([exitCode, message]).toEqual([
      3,
      expect.stringContaining('of web: the mirror vendor does not have it'),
    ]);
  });
});

it.skipIf(lacksTools)('a version that only one cluster deploys, and that is missing, is exit 3', async () => {
  const server = await chartServer();
  server.publish('1.0.0');
  const patch = JSON.stringify([{ op: 'replace', path: '/spec/chart/spec/version', value: '9.0.0' }]);
  const files = {
    'apps/release.yaml': fromHelmRepository(server.url, '1.0.0')['release.yaml'],
    'clusters/a/apps.yaml': fluxKustomization('./apps'),
    'clusters/b/apps.yaml': fluxKustomization('./apps', {
      patches: [{ target: { kind: 'HelmRelease' }, patch }],
    }),
  };
  setUp({ ...FLUX, flux: 'apps/release.yaml' }, { files });
  const { exitCode, message } = await failureOf(generate());
  expect([exitCode, message]).toEqual([3, expect.stringContaining('cannot pull web: version 9.0.0')]);
});

it.skipIf(lacksTools).each([
  [NOWHERE, 'oci'],
  [REGISTRY, 'url'],
  [REGISTRY, 'oci'],
])('a mirror of %s may be the %s of a server', async (repo, kind) => {
  const server = await chartServer();
  server.publish('1.0.0');
  setUp({ helm: { chart: 'web', repo, version: '1.0.0' } }, { mirrors: { [repo]: server[kind] } });
  expect(await renderedCopies()).toEqual(['v1.0.0']);
});

describe.skipIf(lacksTools)('a checkout of another repository', () => {
  const sourceRef = { kind: 'GitRepository', name: 'charts' };
  const checkout = {
    ...webChart('.platform/charts/web', '1.0.0'),
    '.platform/values.yaml': { tolerations: [exists('theirs')] },
    '.platform/base/kustomization.yaml': { resources: ['web.yaml'] },
    '.platform/base/web.yaml': deployment('web', { tolerations: [exists('base')] }),
    ...webChart('charts/web', '1.0.0', 'namesake'),
  };

  it.each([
    [
      'a GitRepository',
      FLUX,
      'v1.0.0',
      {
        'release.yaml': stream(
          fluxSource('GitRepository', { url: `${GIT}.git`, ref: { tag: 'v1' } }),
          helmRelease({ chart: { spec: { chart: 'charts/web', sourceRef } } }),
        ),
      },
    ],
    [
      'an Application',
      ARGOCD,
      'theirs',
      application(
        {
          repoURL: GIT,
          path: 'charts/web',
          targetRevision: 'v1',
          helm: { valueFiles: ['$all/values.yaml'] },
        },
        { repoURL: GIT, ref: 'all', targetRevision: 'v1' },
      ),
    ],
    [
      'a remote base',
      { kustomize: 'base' },
      'base',
      { 'base/kustomization.yaml': { resources: [`${GIT}//base?ref=v1`] } },
    ],
  ])('serves %s, and is not checked at another commit', async (_, app, key, files) => {
    const p = setUp(app, { files: { ...checkout, ...files }, mirrors: { [GIT]: '.platform' } });
    const git = (...args) =>
      p.exec('git', ['-C', '.platform', '-c', 'user.name=a', '-c', 'user.email=a@example.test', ...args]);
    const commit = () => git('commit', '--allow-empty', '--message=a');
    git('init');
    commit();
    git('tag', 'v1');
    expect(await renderedCopies(OFFLINE)).toEqual([key]);
    expect(await verdicts()).toEqual(['ok']);
    commit();
    expect(await verdicts()).toEqual([
      expect.stringMatching(/^not checked: .*the mirror \.platform .*v1 is deployed/),
    ]);
  });
});

describe.skipIf(lacksTools)('a subchart archive', () => {
  const lock = (version) => ({
    'all/Chart.lock': { dependencies: [{ name: 'web', version, repository: NOWHERE }] },
  });
  it.each([
    ['1.x', lock('1.0.0'), /^ok$/],
    ['1.x', lock('1.1.0'), /^not checked: .*web 1\.0\.0, and Chart\.lock asks for 1\.1\.0/],
    ['2.0.0', {}, /^not checked: .*web 1\.0\.0, and Chart\.yaml asks for 2\.0\.0/],
  ])('of 1.0.0 is judged against %s with %j', async (range, files, verdict) => {
    pack(setUp({ helm: 'all' }, { files: { ...umbrella(range), ...files } }), 'all/charts', '1.0.0');
    expect(await verdicts()).toEqual([expect.stringMatching(verdict)]);
  });

  it('that is missing is fetched at the locked version', async () => {
    const files = { ...umbrella('1.x'), ...lock('1.0.0') };
    pack(setUp({ helm: 'all' }, { files, mirrors: { [NOWHERE]: 'vendor' } }), 'vendor', '1.0.0', '1.1.0');
    expect(await renderedCopies(OFFLINE)).toEqual(['v1.0.0']);
  });
});

it.skipIf(lacksTools).each([
  ['1.x', true],
  ['1.0.0', false],
])('a patch on the version %s gets the warning patch-on-range: %s', async (version, warns) => {
  const files = {
    ...fromHelmRepository(NOWHERE, version),
    ...chart('vendor/web', { templates: { web: pod('web') } }),
  };
  setUp(FLUX, { files, mirrors: { [NOWHERE]: 'vendor' } });
  expect(codesOf(await generate(OFFLINE)).includes('patch-on-range')).toBe(warns);
});
