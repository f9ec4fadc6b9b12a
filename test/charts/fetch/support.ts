import { onTestFinished, vi } from 'vitest';
import { explain } from '../../../src/index.js';
import { helmRelease } from '../../sources/support.js';
import { INFRA } from '../../support/charts.js';
import { enter } from '../../support/library.js';
import { stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';

/** An address at which nothing listens. */
export const NOWHERE = 'http://127.0.0.1:9';

/** The current folder becomes a project with a cache and helm settings of its own. */
export function setUp(app, { files = {}, helm = tools.helm4, ...top } = {}) {
  const p = enter({ 'tolerate.yaml': { tolerations: [INFRA], components: { app }, ...top }, ...files });
  vi.stubEnv('TOLERATE_HELM', helm);
  vi.stubEnv('XDG_CACHE_HOME', p.path('.cache'));
  vi.stubEnv('XDG_CONFIG_HOME', p.path('.config'));
  vi.stubEnv('DOCKER_CONFIG', p.path('.docker'));
  onTestFinished(() => void vi.unstubAllEnvs());
  return p;
}

/** The keys of the pods' own tolerations, which tell the copies of a chart apart. */
export const renderedCopies = async (options) =>
  (await explain(options)).workloads.map(({ tolerations }) => tolerations[0].key);

export const fluxSource = (kind, spec) => ({
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind,
  metadata: { name: 'charts', namespace: 'shop' },
  spec: { interval: '1h', ...spec },
});

export const FLUX = { flux: 'release.yaml', emit: 'in-place' };

export const fromHelmRepository = (url, version) => ({
  'release.yaml': stream(
    fluxSource('HelmRepository', { url }),
    helmRelease({
      chart: { spec: { chart: 'web', version, sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
    }),
  ),
});

export const fromOciRepository = (spec) => ({
  'release.yaml': stream(
    fluxSource('OCIRepository', spec),
    helmRelease({ chartRef: { kind: 'OCIRepository', name: 'charts' } }),
  ),
});
