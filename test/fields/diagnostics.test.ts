import { explain } from '../../src/index.js';
import { itReports, specOf } from '../support/diagnostics.js';
import { deployment, workload } from '../support/objects.js';

const pools = { a: { labels: { pool: 'a' } }, b: { labels: { pool: 'b' } } };
const placing = (object, layer) => ({
  'a.yaml': object,
  ...specOf({ manifests: 'a.yaml', ...layer }, { pools }),
});
const nodeSelectorTerms = [{ matchExpressions: [{ key: 'pool', operator: 'In', values: ['a'] }] }];
const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
const chartless = { helm: { paths: 'tolerations', values: 'v.yaml' }, nodeSelector: { pool: null } };

itReports(
  () => explain(),
  [
    ['cannot-pin', 'pool=a', { 'v.yaml': { nodeSelector: { pool: 'a' } }, ...specOf(chartless) }],
    ['cannot-pin', 'agent', placing(workload('DaemonSet', 'agent'), { nodeSelector: { pool: 'a' } })],
    ['pool-clash', 'pool "b"', placing(deployment('web', { affinity }), { runOn: ['a', 'b'] })],
    ['pool-clash', 'nowhere', placing(deployment('web', { affinity }), { nodeSelector: { pool: 'b' } })],
  ],
);
