import { generate } from '../../src/index.js';
import { itReports, specOf } from '../support/diagnostics.js';
import { deployment } from '../support/objects.js';

const typed = (text) => ({ 'tolerate.yaml': text });
const app = (keys, top) => ({
  'web.yaml': deployment('web'),
  ...specOf({ manifests: 'web.yaml', ...keys }, top),
});
const toleration = (fields) => app({ tolerations: [{ key: 'a', ...fields }] });

itReports(
  () => generate(),
  [
    ['case-collision', '"Dev"', app({}, { environments: { dev: {}, Dev: {} } })],
    ['empty-value', 'is empty', app({ output: '' })],
    ['from-empty', 'no tolerations', app({ from: 'web.yaml' })],
    ['helm-without-chart', '"chart" or "paths"', specOf({ helm: { release: 'a' } })],
    ['invalid-choice', '"replce"', app({ mode: 'replce' })],
    ['invalid-emit', '"values"', app({ emit: 'values' })],
    ['invalid-group', 'version', app({}, { kinds: [{ group: 'a.io/v1', kind: 'A', paths: 'a' }] })],
    ['invalid-key', '"a b"', toleration({ key: 'a b' })],
    ['invalid-name', '../a', app({}, { environments: { '../a': {} } })],
    ['invalid-operator', 'exists', toleration({ operator: 'exists' })],
    ['invalid-path', '"a..b"', specOf({ helm: { paths: ['a..b'] } })],
    ['invalid-seconds', 'tolerationSeconds', toleration({ effect: 'NoExecute', tolerationSeconds: 1e30 })],
    ['many-sources', 'one source', app({ kustomize: '.' })],
    ['no-environments', '{environment}', app({ output: '{environment}' })],
    ['no-source', '"app"', specOf({})],
    ['nothing-to-generate', 'nothing to generate', typed('componets: {}')],
    ['pool-without-labels', '"a"', app({ runOn: 'a' }, { pools: { a: { taints: ['a:NoSchedule'] } } })],
    ['rules-without-chart', 'need a chart', specOf({ helm: { paths: 'a' }, workloads: [{ match: {} }] })],
    ['seconds-without-noexecute', 'NoExecute', toleration({ effect: 'NoSchedule', tolerationSeconds: 5 })],
    ['unknown-component', '"ap"', app(), () => generate({ component: 'ap' })],
    ['unknown-environment', '"dev"', app(), () => generate({ env: 'dev' })],
    ['unknown-pool', '"a"', app({ allowOn: 'a' })],
    ['unknown-set', '"a"', app({ use: 'a' })],
    ['value-with-exists', 'no value', toleration({ operator: 'Exists', value: 'b' })],
    ['via-without-chart', '"via"', specOf({ helm: { paths: 'a' }, via: '.' })],
  ],
);
