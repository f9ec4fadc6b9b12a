import { generate } from '../../../src/index.js';
import { itReports } from '../../support/diagnostics.js';

const cilium = { 'group_vars/all.yml': 'kube_network_plugin: cilium' };

itReports(
  () => generate({ spec: '.' }),
  [
    [
      'unused-variable',
      'metallb',
      { 'group_vars/all.yml': { metallb_controller_tolerations: [{ operator: 'Exists' }] } },
    ],
    ['unused-variable', '"all"', { ...cilium, 'group_vars/all.yaml': 'a: 1' }],
    ['vault-file', 'encrypted', { ...cilium, 'group_vars/k8s_cluster.yml': '$ANSIBLE_VAULT;1.1;AES256\n00' }],
  ],
);
