import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { explain } from '../../../src/index.js';
import { tools } from '../../support/project.js';
import { scaled, SEED } from '../../support/seeds.js';
import { randomInventory } from './generator.js';
import { site, VARIABLE } from './support.js';

const seeds = Array.from({ length: scaled(12) }, (_, index) => SEED + index);

/** What kubespray's playbooks do before anything else. */
const DYNAMIC_GROUPS = {
  plugin: 'ansible.builtin.constructed',
  strict: true,
  groups: { k8s_cluster: "group_names | intersect(['kube_control_plane', 'kube_node']) | length > 0" },
};

describe.skipIf(!tools.ansible || !tools.ansibleInventory)('agrees with Ansible', () => {
  it.each(seeds)('on inventory %i', async (seed) => {
    const { files, named } = randomInventory(seed);
    const p = site(files, { 'kubespray/groups.yml': DYNAMIC_GROUPS, 'ansible.cfg': '' });
    const spec = join('site', named);
    const env = {
      PATH: process.env.PATH,
      HOME: p.dir,
      LC_ALL: 'C.UTF-8',
      ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true',
      ANSIBLE_INVENTORY_IGNORE: '.bak',
    };
    const ask = (program, ...args) =>
      p.exec(program, ['-i', spec, '-i', 'kubespray/groups.yml', ...args], { env });

    // ansible-inventory neither names the first host nor evaluates Jinja. The debug module contacts no host.
    const debug = ask(
      tools.ansible,
      'kube_control_plane[0]',
      '-c',
      'local',
      '-m',
      'debug',
      '-a',
      `var=${VARIABLE}`,
    );
    const [, host, result] = /^(\S+) \| SUCCESS => (.*)/s.exec(debug);
    const printed = ask(tools.ansibleInventory, '--host', host);
    const listed = JSON.parse(printed)[VARIABLE];
    const wanted = typeof listed === 'string' ? JSON.parse(result)[VARIABLE] : listed;

    for (const options of [{ spec }, { spec: '-', text: printed }])
      expect((await explain(options)).workloads[0].tolerations).toEqual(wanted);
  });
});
