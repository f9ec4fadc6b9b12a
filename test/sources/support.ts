import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { onTestFinished } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { chart, from, INFRA, placements, pod } from '../support/charts.js';
import { enter } from '../support/library.js';
import { exists, stream } from '../support/objects.js';
import { tools } from '../support/project.js';

export const DEFAULT = exists('default');
export const OWN = exists('own');
export const lacksTools = !tools.helm4 || !tools.kustomize;

/** A chart with one pod behind `web.tolerations`, and any others. */
export const shop = (templates = {}, folder = 'charts/shop') =>
  chart(folder, {
    values: { web: { tolerations: [DEFAULT] } },
    templates: { web: pod('{{ .Release.Name }}-web', from('.Values.web.tolerations')), ...templates },
  });

/** The current folder becomes a repository with that chart, whose component "app" asks for INFRA. */
export function repository(app, files, top = {}) {
  const specOf = (more = {}) => ({ tolerations: [INFRA], components: { app }, ...top, ...more });
  const p = enter({ 'tolerate.yaml': specOf(), ...shop(), ...files });
  return {
    ...p,
    respec: (more) => p.write({ 'tolerate.yaml': specOf(more) }),
    /** The pods that helm renders with these values. */
    pods(values, name = 'shop') {
      p.write({ '.scratch/values.yaml': values });
      return placements(
        p.exec(tools.helm4, ['template', name, './charts/shop', '-f', '.scratch/values.yaml']),
      );
    },
  };
}

/** Generates, and says whether a second run changes nothing and `verify` passes. */
export async function settle(options = {}) {
  const first = await generate(options);
  const [second, report] = [await generate(options), await verify()];
  const failures = report.findings
    .filter(({ severity }) => severity === 'error')
    .map(({ message }) => message);
  return { ...first, outcome: { stable: second.upToDate, failures }, report };
}

export const SETTLED = { stable: true, failures: [] };

export const helmRelease = (spec = {}, metadata = {}) => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'shop', namespace: 'shop', ...metadata },
  spec: {
    interval: '1h',
    ...(!spec.chartRef && {
      chart: { spec: { chart: './charts/shop', sourceRef: { kind: 'GitRepository', name: 'self' } } },
    }),
    ...spec,
  },
});

export const holder = (kind, name, fields) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'shop' },
  ...fields,
});

export const listOf = (...tolerations) => ({ web: { tolerations } });

/** A kustomization "deploy" above a source, with our Component. */
export const deploy = (source, fields = {}) => ({
  'deploy/kustomization.yaml': { resources: [`../${source}`], components: ['../generated/app'], ...fields },
});

export const built = (p, folder, kind = 'HelmRelease') =>
  p.build(folder, '--load-restrictor', 'LoadRestrictionsNone').find((object) => object.kind === kind);

/** A server for one test, which by default has nothing. */
export async function serve(answer = (_, response) => response.writeHead(404).end(), tls) {
  const server = tls ? createSecureServer(tls, answer) : createServer(answer);
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** A Flux Kustomization in the folder of a cluster. */
export const fluxKustomization = (path, spec = {}, name = 'apps') => ({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name, namespace: 'flux-system' },
  spec: {
    interval: '1h',
    prune: true,
    path,
    sourceRef: { kind: 'GitRepository', name: 'flux-system' },
    ...spec,
  },
});

/** The file of a cluster "prod" with these deployers. */
export const clusterOf = (...deployers) => ({ 'clusters/prod/apps.yaml': stream(...deployers) });

/** A merge patch of the values of the HelmRelease. */
export const valuesPatch = (values) => ({
  target: { kind: 'HelmRelease' },
  patch: JSON.stringify({ ...helmRelease(), spec: { values } }),
});

/** The chart, with a pod that `worker.enabled` switches on. */
export const shopWithWorker = () => ({
  ...shop({
    worker: `{{ if .Values.worker.enabled }}\n${pod('{{ .Release.Name }}-worker', from('.Values.worker.tolerations'))}{{ end }}`,
  }),
  'charts/shop/values.yaml': { ...listOf(DEFAULT), worker: { enabled: false, tolerations: [] } },
});

export const statusesOf = ({ workloads }) =>
  Object.fromEntries(workloads.map(({ name, status }) => [name, status]));
