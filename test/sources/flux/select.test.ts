import { describe, expect, it } from 'vitest';
import { generate } from '../../../src/index.js';
import { commit, git } from '../../commands/gate/support.js';
import { from, INFRA, pod } from '../../support/charts.js';
import { codesOf } from '../../support/library.js';
import { deployment, exists, kustomization, podOf } from '../../support/objects.js';
import {
  clusterOf,
  fluxKustomization,
  helmRelease,
  holder,
  lacksTools,
  listOf,
  OWN,
  repository,
  shop,
  shopWithWorker,
  statusesOf,
} from '../support.js';

const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
const configMap = (values) => holder('ConfigMap', 'values', { data: { 'values.yaml': values } });
const UNKNOWN = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'only-in-the-cluster' }] } };

describe.skipIf(lacksTools)('select, with Flux,', () => {
  it('fills a ConfigMap with the variables of the Kustomization that deploys it', async () => {
    const values =
      'worker:\n  enabled: ${WORKER:=false}\nweb:\n  tolerations:\n    - key: ${POOL:=any}\n      operator: Exists\n      effect: NoSchedule\n';
    const postBuild = { substitute: { POOL: 'gpu', WORKER: 'true' } };
    const p = repository(
      { select: 'all' },
      {
        ...shopWithWorker(),
        ...kustomization('apps', [helmRelease({ valuesFrom })]),
        ...kustomization('config', [configMap(values)]),
        ...clusterOf(fluxKustomization('./apps'), fluxKustomization('./config', { postBuild }, 'config')),
      },
    );
    expect(statusesOf(await generate())).toEqual({ 'shop-web': 'ok', 'shop-worker': 'ok' });
    expect(p.yaml('apps/objects.yaml').spec.values.web.tolerations).toEqual([exists('gpu'), INFRA]);
  });

  it('takes no values from an object that nothing deploys', async () => {
    repository(
      { select: 'all' },
      {
        ...kustomization('apps', [helmRelease({ valuesFrom })]),
        'docs/example.yaml': configMap(JSON.stringify(listOf({ operator: 'Exists' }))),
        ...clusterOf(fluxKustomization('./apps')),
      },
    );
    expect(await generate()).toMatchObject({
      ok: false,
      findings: [{ code: 'values-not-read', message: expect.stringContaining('docs/example.yaml') }],
    });
  });

  it('goes by the labels that an object has in the cluster', async () => {
    const named = deployment('filled');
    const filled = { ...named, metadata: { ...named.metadata, labels: { team: '${TEAM}' } } };
    repository(
      { select: { labels: { team: 'ops' } } },
      {
        ...kustomization('one', [deployment('common')]),
        ...kustomization('two', [filled, deployment('other')]),
        ...clusterOf(
          fluxKustomization('./one', { commonMetadata: { labels: { team: 'ops' } } }, 'one'),
          fluxKustomization('./two', { postBuild: { substitute: { TEAM: 'ops' } } }, 'two'),
        ),
      },
    );
    expect(statusesOf(await generate())).toEqual({ common: 'ok', filled: 'ok' });
  });

  it('takes no default for the value of a variable that only the cluster knows', async () => {
    const p = repository(
      { select: 'all' },
      {
        ...kustomization('apps/dev', [deployment('dev')]),
        ...kustomization('apps/prod', [deployment('prod')]),
        ...kustomization('root', [
          fluxKustomization('./apps/${STAGE:=dev}'),
          deployment('${SPACE:=shop}/web'),
        ]),
        ...clusterOf(fluxKustomization('./root', UNKNOWN, 'root')),
      },
    );
    expect(statusesOf(await generate())).toEqual({ dev: 'ok', prod: 'ok', web: 'ok' });
    p.respec({ components: { app: { select: { namespace: 'default' } } } });
    expect(statusesOf(await generate()).web).toBe('not checked');
  });

  it('asks which APIs the cluster has, where a pod depends on one', async () => {
    const gated = `{{ if .Capabilities.APIVersions.Has "monitoring.example/v1" }}\n${pod('exporter', from('.Values.exporter'))}{{ end }}`;
    const files = {
      ...shop({ gated }),
      ...kustomization('apps', [helmRelease()]),
      ...clusterOf(fluxKustomization('./apps')),
    };
    const p = repository({ select: 'all' }, files);
    expect(await generate()).toMatchObject({
      ok: false,
      findings: [{ message: expect.stringMatching(/Deployment exporter.*monitoring.example\/v1/) }],
    });
    for (const apiVersions of [[], ['monitoring.example/v1']]) {
      p.respec({ components: { app: { select: 'all', helm: { apiVersions } } } });
      const { ok, workloads } = await generate();
      expect([ok, workloads.length]).toEqual([true, 1 + apiVersions.length]);
    }
  });

  it("reads a folder whose name starts like Git's, and no work tree inside the repository", async () => {
    const files = { 'apps/.gitops/web.yaml': deployment('web'), ...clusterOf(fluxKustomization('./apps')) };
    const p = commit(repository({ select: 'all' }, files));
    git(p, 'worktree', 'add', '-q', '.trees/other');
    const result = await generate();
    expect([codesOf(result), statusesOf(result)]).toEqual([[], { web: 'ok' }]);
    expect(git(p, '-C', '.trees/other', 'status', '--porcelain')).toBe('');
  });
});

it.skipIf(lacksTools)('an overlay is placed, though the overlay beside it is made from it', async () => {
  const patch = JSON.stringify([{ op: 'add', path: '/spec/template/spec/tolerations', value: [OWN] }]);
  const p = repository(
    { select: { path: 'base' } },
    {
      ...kustomization('base', [deployment('web')]),
      'overlays/prod/kustomization.yaml': {
        resources: ['../../base'],
        patches: [{ target: { kind: 'Deployment' }, patch }],
      },
      'overlays/staging/kustomization.yaml': { resources: ['../prod'], namespace: 'staging' },
    },
  );
  expect((await generate()).ok).toBe(true);
  expect(['prod', 'staging'].map((each) => podOf(p.build(`overlays/${each}`)[0]).tolerations)).toEqual([
    [OWN, INFRA],
    [OWN, INFRA],
  ]);
});
