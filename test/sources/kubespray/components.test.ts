import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { generate } from '../../../src/index.js';
import { parsePattern, withAt } from '../../../src/kube/path.js';
import { ADDONS } from '../../../src/sources/kubespray/variables.js';
import { enter } from '../../support/library.js';
import { byName, deployment, exists, kustomization, workload } from '../../support/objects.js';
import { tools } from '../../support/project.js';

const ours = exists('ours');
const wiredTo = (component, objects) =>
  kustomization('deploy', objects, { components: [`../generated/${component}`] });

describe.skipIf(!tools.kustomize)('the Component', () => {
  const variables = ADDONS.flatMap((addon) =>
    addon.valuesPath ? [] : addon.variables.map((variable) => [variable.name, variable, addon]),
  );

  it.each(variables)(
    'of %s gives each entry once, with it set or unset',
    async (name, { adds, unused }, addon) => {
      const shipped = addon.workloads[0].tolerations;
      const wanted = [...((adds && shipped) || []), ours];
      const nameOf = (each) => `${addon.namespace ?? 'chosen'}/${each.name}`;
      const p = enter({ 'all.yml': withAt({}, parsePattern(name), [ours]) });
      await generate({ spec: 'all.yml' });
      // No template reads an unused variable, so setting it changes no manifest.
      for (const tolerations of unused ? [shipped] : [shipped, wanted]) {
        const objects = addon.workloads.map((each) => workload(each.kind, nameOf(each), { tolerations }));
        expect(byName(p.write(wiredTo(addon.component, objects)).build('deploy'))).toEqual(
          Object.fromEntries(addon.workloads.map((each) => [nameOf(each), wanted])),
        );
      }
    },
  );

  it('of cinder builds on a manifest that has the key twice', async () => {
    const name = 'kube-system/csi-cinder-nodeplugin';
    const unset = stringify(workload('DaemonSet', name, { tolerations: [{ operator: 'Exists' }] }));
    const p = enter({
      'all.yml': { cinder_tolerations: [ours] },
      ...wiredTo('cinder', []),
      'deploy/objects.yaml': `${unset}      tolerations: ${JSON.stringify([ours])}\n`,
    });
    await generate({ spec: 'all.yml' });
    expect(byName(p.build('deploy'))).toEqual({ [name]: [ours] });
  });

  it('fails to build where kubespray ships other entries', async () => {
    const old = deployment('kube-system/coredns', {
      tolerations: [exists('node-role.kubernetes.io/master')],
    });
    const p = enter({ 'all.yml': { dns_extra_tolerations: [ours] }, ...wiredTo('coredns', [old]) });
    await generate({ spec: 'all.yml' });
    expect(() => p.build('deploy')).toThrow('test failed');
  });
});

it('leaves cinder its own list while its variable is empty', async () => {
  const p = enter({ 'all.yml': { kube_network_plugin: 'cilium', cinder_tolerations: [] } });
  await generate({ spec: 'all.yml' });
  expect(p.exists('generated/cinder')).toBe(false);
});
