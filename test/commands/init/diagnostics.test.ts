import { symlinkSync, writeFileSync } from 'node:fs';
import { init } from '../../../src/index.js';
import { helmRelease } from '../../sources/support.js';
import { itReports } from '../../support/diagnostics.js';
import { kustomization } from '../../support/objects.js';
import { project } from '../../support/project.js';
import { application, chart, configMap, deployment, TAINT } from './support.js';

const web = deployment('web');
const scan = (options) => init({ toleration: [TAINT], ...options });
const remote = (name, targetRevision = '1.2.3') => ({
  repoURL: 'https://charts.invalid',
  chart: name,
  targetRevision,
});
const twoCharts = { ...application('a'), spec: { sources: [remote('a'), remote('a')] } };

itReports(
  () => scan(),
  [
    ['guess', '2.0.0', { ...chart('c', 'a'), 'a.yaml': application('a', remote('a', '2.0.0')) }],
    [
      'inventory',
      'inventory',
      { 'web.yaml': web, 'inventory/group_vars/all.yml': 'kube_network_plugin: cilium' },
    ],
    ['no-tolerations', 'adds nothing', { 'web.yaml': web }, () => init()],
    ['not-a-folder', 'web.yaml', { 'web.yaml': web }, () => scan({ dir: 'web.yaml' })],
    ['nothing-found', 'found nothing', {}],
    ['spec-exists', 'already', { 'web.yaml': web, 'tolerate.yaml': '' }],
  ],
);

const after = (prepare) => () => (prepare(), scan());

itReports(
  () => scan(),
  [
    [
      'passed-over-base',
      'it',
      { ...kustomization('it', [web]), 'top/kustomization.yaml': { resources: ['../it'] } },
    ],
    [
      'passed-over-bootstrap',
      'helmfile.yaml',
      {
        ...chart('charts/shop', 'shop'),
        'it.yaml': helmRelease(),
        'helmfile.yaml': {
          releases: [{ name: 'shop', chart: './charts/shop', values: ['from-release.yaml.gotmpl'] }],
        },
      },
    ],
    ['passed-over-broken', 'it.yaml', { 'it.yaml': 'apiVersion: v1\nkind: Pod\nspec: [' }],
    ['passed-over-elsewhere', 'it.yaml', { 'it.yaml': application('a', { path: 'gone' }) }],
    ['passed-over-generated', 'out', { 'out/.tolerate.json': '{}' }],
    ['passed-over-library', 'common', chart('common', 'common', { type: 'library' })],
    ['passed-over-link', 'out', {}, after(() => symlinkSync(project().dir, 'out'))],
    ['passed-over-many-charts', 'it.yaml', { 'it.yaml': twoCharts }],
    ['passed-over-no-chart', 'it.yaml', { 'it.yaml': helmRelease() }],
    ['passed-over-no-pods', 'maps', kustomization('maps', [configMap('a')])],
    ['passed-over-program', 'lib', { 'lib/main.jsonnet': '{}' }],
    ['passed-over-sops', 'it.yaml', { 'it.yaml': { ...deployment('a'), sops: { mac: 'ENC[x]' } } }],
    ['passed-over-templated', 'it.yaml', { 'it.yaml': application('{{ name }}', remote('a')) }],
    [
      'passed-over-unbuildable',
      'gap',
      kustomization('gap', [web], { resources: ['objects.yaml', 'gone.yaml'] }),
    ],
    ['passed-over-unlisted', 'it.yaml', { ...kustomization('a', [web]), 'a/it.yaml': deployment('a') }],
    ['passed-over-unreadable', 'it.yaml', {}, after(() => writeFileSync('it.yaml', '\uFEFFa: 1', 'utf16le'))],
  ].map(([code, words, files, ...call]) => [code, words, { 'web/web.yaml': web, ...files }, ...call]),
);
