import { describe, expect, it } from 'vitest';
import { audit, generate } from '../../../src/index.js';
import { INFRA } from '../../support/charts.js';
import { enter } from '../../support/library.js';
import { tools } from '../../support/project.js';

const INVENTORY = {
  'prod/group_vars/k8s_cluster/empty.yml': '---\n# Nothing is set here.\n',
  'prod/hosts.ini': '[kube_control_plane]\nnode1\n\n[k8s_cluster:children]\nkube_control_plane\n',
  'prod/group_vars/all.yml': 'cert_manager_tolerations: [{key: loser, operator: Exists}]\n',
  'prod/group_vars/k8s_cluster/addons.yml': `
    ---
    kube_network_plugin: flannel
    enable_dns_autoscaler: false
    cert_manager_enabled: true
    cert_manager_tolerations:
      - {key: own, operator: Exists}
    metallb_enabled: true
    metallb_speaker_enabled: "{{ metallb_enabled }}"
    metallb_config:
      layer2: [primary]
  `,
};
const spec = (tolerations = [INFRA]) => ({
  'tolerate.yaml': { tolerations, components: { addons: { kubespray: 'prod' } } },
});
const withAddons = (more) => enter({ ...INVENTORY, ...spec(), 'prod/group_vars/k8s_cluster/more.yml': more });

describe('an inventory as a source', () => {
  it.skipIf(!tools.ansibleInventory)(
    'gets the entries where Ansible takes them, loses none, and gives them back',
    async () => {
      const p = enter({ ...INVENTORY, ...spec() });
      const before = p.snapshot('prod');
      expect([await generate(), await generate({ check: true }), await audit()]).toMatchObject([
        { ok: true },
        { ok: true },
        { ok: true },
      ]);
      expect(
        JSON.parse(p.exec(tools.ansibleInventory, ['-i', 'prod/hosts.ini', '--host', 'node1'])),
      ).toMatchObject({
        dns_extra_tolerations: [INFRA],
        cert_manager_tolerations: [{ key: 'own' }, INFRA],
        metallb_speaker_tolerations: [{ key: 'node-role.kubernetes.io/control-plane' }, INFRA],
        metallb_config: { layer2: ['primary'], controller: { tolerations: [INFRA] } },
      });
      expect(p.read('prod/group_vars/all.yml')).toBe(before['group_vars/all.yml']);
      p.write(spec([]));
      await generate();
      expect(p.snapshot('prod')).toEqual(before);
    },
  );

  it.each([
    ['cilium_deploy_additionally: true\n', 'cilium-operator'],
    ['metrics_server_enabled: 1\n', 'metrics-server'],
  ])('reaches the add-on that %j switches on', async (more, name) => {
    withAddons(more);
    const { ok, workloads } = await generate();
    expect([ok, workloads.map((each) => each.name)]).toEqual([true, expect.arrayContaining([name])]);
  });

  it.each([
    ['registry_enabled: true\n', 'registry is not reached: kubespray has no variable'],
    ['mine: []\ndns_extra_tolerations: "{{ mine }}"\n', 'dns_extra_tolerations is made with Jinja'],
  ])('names what it cannot reach: %j', async (more, cause) => {
    withAddons(more);
    const { ok, findings } = await generate();
    expect([ok, findings.map(({ message }) => message)]).toEqual([false, [expect.stringContaining(cause)]]);
  });
});
