import { chmodSync } from 'node:fs';
import { describe, onTestFinished, vi } from 'vitest';
import { generate, inspect, verify } from '../../src/index.js';
import { versionWarnings } from '../../src/charts/fetch/floating.js';
import { helmRelease, lacksTools } from '../sources/support.js';
import { chart, configMap, from, pod } from '../support/charts.js';
import { itReports, specOf } from '../support/diagnostics.js';
import { deployment, kustomization, timed } from '../support/objects.js';
import { tools } from '../support/project.js';

const web = pod('web', from('.Values.tolerations'));
const shop = (templates, more) => chart('charts/shop', { templates: { web, ...templates }, ...more });
const helm = (templates, settings, more) => ({
  ...shop(templates, more),
  ...specOf({ helm: { chart: 'charts/shop', ...settings } }),
});

describe('without a chart', () => {
  const pools = { a: { labels: { pool: 'a' } } };
  const values = (text, emit) => ({
    'v.yaml': text,
    ...specOf({ helm: { paths: 'a', values: 'v.yaml' }, emit }),
  });
  itReports(
    () => generate(),
    [
      ['invalid-value', 'would be lost', values('a: 1')],
      [
        'invalid-toleration',
        'as a taint',
        specOf({ helm: { paths: [{ path: 'a', as: 'taints' }] }, tolerations: [timed('a', 5)] }),
      ],
      ['yaml-syntax', 'one document', values('b: 1\n---\nc: 1', 'in-place')],
      ['wrong-source', 'Chart.yaml', specOf({ helm: '.' })],
      ['not-checked', 'nodeSelector', specOf({ helm: { paths: 'tolerations' }, runOn: 'a' }, { pools })],
      ['version-range', '"1.x"', {}, () => ({ findings: versionWarnings({ name: 'a', version: '1.x' }) })],
    ],
  );
});

describe.skipIf(lacksTools)('with helm', () => {
  const flux = (app, files) => ({
    ...shop(),
    ...kustomization('apps', [helmRelease()]),
    ...specOf({ flux: 'apps', ...app }),
    ...files,
  });
  const afterGenerating = (files) => async (p) => (await generate(), p.write(files), verify());
  const ours = (values) => afterGenerating({ 'generated/app/values.yaml': values });
  const extra = { extra: `{{ if .Values.extra }}\n${configMap('extra', 'a')}{{ end }}` };
  const inflated = {
    'apps/kustomization.yaml': { helmGlobals: { chartHome: 'charts' }, helmCharts: [{ name: 'wrapper' }] },
    ...chart('apps/charts/wrapper', { templates: { release: JSON.stringify(helmRelease()) } }),
  };
  const releases = ['a', 'b'].map((name) => ({ name, chart: './charts/shop', values: ['v.yaml'] }));

  itReports(
    () => generate(),
    [
      [
        'broken-path',
        'odd.tolerations',
        shop(
          { odd: '{{ if (.Values.odd).tolerations }}{{ fail "no" }}{{ end }}' },
          { values: { odd: { tolerations: [] } } },
        ),
        () => inspect({ chart: 'charts/shop' }),
      ],
      ['value-echoed', 'sum', helm({ sum: configMap('sum', 'a{{ toJson .Values | sha256sum }}') })],
      [
        'chart-unavailable',
        'charts/shop',
        {
          ...helm({}, {}, { dependencies: [{ name: 'db', version: '9.0.0', repository: 'file://../db' }] }),
          ...chart('charts/db', {}),
        },
      ],
      ['source-failed', 'no token', helm({ odd: '{{ fail "no token" }}' })],
      ['cannot-edit', 'HelmRelease', flux({ emit: 'in-place' }, inflated)],
      [
        'not-rendered',
        'other',
        flux({ via: 'other' }, kustomization('other', [deployment('a')])),
        afterGenerating({}),
      ],
      ['other-change', 'extra', helm(extra), ours({ extra: true })],
      ['post-rendered', 'fixed', flux({}, shop({ fixed: pod('fixed') }))],
      [
        'build-failed',
        'no token',
        helm({ odd: '{{ if .Values.odd }}{{ fail "no token" }}{{ end }}' }),
        ours({ odd: true }),
      ],
      [
        'run-time-setting',
        'agent.tolerations',
        helm(
          { agent: configMap('agent', '{{ toJson .Values.agent.tolerations | quote }}') },
          {},
          { values: { agent: { tolerations: [] } } },
        ),
        (p) => {
          p.write({ 'tolerate.yaml': { ...p.yaml('tolerate.yaml'), runTimePods: 'name' } });
          return generate();
        },
      ],
      [
        'upgrade-not-checked',
        '--is-upgrade',
        helm({ odd: '{{ if .Release.IsUpgrade }}{{ fail "no" }}{{ end }}' }),
      ],
      ['value-echoed', 'echo', helm({ echo: configMap('echo', '{{ toJson .Values.tolerations | quote }}') })],
      ['value-goes-nowhere', 'idle', helm({}, { paths: 'idle' })],
      ['wiring-not-checked', 'does not list it', flux({ emit: 'values' }), () => generate({ wire: false })],
    ],
  );

  describe.skipIf(!tools.helmfile)('and helmfile', () => {
    const files = { ...shop(), 'v.yaml': 'a: 1', 'helmfile.yaml': { releases } };
    const app = { helmfile: { path: 'helmfile.yaml', name: 'a' }, emit: 'in-place' };
    itReports(() => generate(), [['shared-values-file', 'v.yaml', { ...files, ...specOf(app) }]]);
  });

  describe('behind a script', () => {
    const behind = (script) => ({ ...helm(), script });
    function throughScript(p, timeout = '60') {
      chmodSync('script', 0o755);
      vi.stubEnv('TOLERATE_HELM', p.path('script'));
      vi.stubEnv('TOLERATE_TIMEOUT', timeout);
      vi.stubEnv('XDG_CACHE_HOME', p.path('.cache'));
      onTestFinished(() => void vi.unstubAllEnvs());
      return generate();
    }
    const failsLater = `[ "$1" = template ] && ! mkdir rendered && exit 1\nexec "${tools.helm4}" "$@"`;
    itReports(throughScript, [
      ['tool-failed', 'could not start', behind('#!/no/such/shell\n')],
      ['tool-failed', '256 MiB', behind('#!/bin/sh\nexec cat /dev/zero')],
      ['tool-timeout', 'after 1 s', behind('#!/bin/sh\nexec sleep 60'), (p) => throughScript(p, '1')],
      ['tool-failed', 'rendered before', behind(`#!/bin/sh\n${failsLater}`)],
    ]);
  });
});
