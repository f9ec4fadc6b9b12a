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
    ['invalid-value', '"Dev"', app({}, { environments: { dev: {}, Dev: {} } })],
    ['wrong-type', 'is empty', app({ output: '' })],
    ['wrong-source', 'no tolerations', app({ from: 'web.yaml' })],
    ['missing-key', '"chart" or "paths"', specOf({ helm: { release: 'a' } })],
    ['invalid-value', '"replce"', app({ mode: 'replce' })],
    ['invalid-value', '"values"', app({ emit: 'values' })],
    ['invalid-value', 'version', app({}, { kinds: [{ group: 'a.io/v1', kind: 'A', paths: 'a' }] })],
    ['invalid-value', '"a b"', toleration({ key: 'a b' })],
    ['invalid-value', '../a', app({}, { environments: { '../a': {} } })],
    ['invalid-value', 'exists', toleration({ operator: 'exists' })],
    ['invalid-value', '"a..b"', specOf({ helm: { paths: ['a..b'] } })],
    ['invalid-value', 'tolerationSeconds', toleration({ effect: 'NoExecute', tolerationSeconds: 1e30 })],
    ['unknown-key', 'one source', app({ kustomize: '.' })],
    ['invalid-value', '{environment}', app({ output: '{environment}' })],
    ['missing-key', '"app"', specOf({})],
    ['nothing-to-generate', 'nothing to generate', typed('componets: {}')],
    ['missing-key', '"a"', app({ runOn: 'a' }, { pools: { a: { taints: ['a:NoSchedule'] } } })],
    ['missing-key', 'need a chart', specOf({ helm: { paths: 'a' }, workloads: [{ match: {} }] })],
    ['invalid-value', 'NoExecute', toleration({ effect: 'NoSchedule', tolerationSeconds: 5 })],
    ['usage', '"ap"', app(), () => generate({ component: 'ap' })],
    ['usage', '"dev"', app(), () => generate({ env: 'dev' })],
    ['invalid-value', '"a"', app({ allowOn: 'a' })],
    ['invalid-value', '"a"', app({ use: 'a' })],
    ['invalid-value', 'no value', toleration({ operator: 'Exists', value: 'b' })],
    ['missing-key', '"via"', specOf({ helm: { paths: 'a' }, via: '.' })],
  ],
);
