import { generate } from '../../../src/index.js';
import { enter } from '../../support/library.js';
import { stream, workload } from '../../support/objects.js';
import { objectsOf, tools } from '../../support/project.js';
import { startControlPlane } from '../../support/control-plane.js';

export const pod = (name, spec, metadata) => {
  const made = workload('Pod', name, spec);
  return { ...made, metadata: { ...made.metadata, ...metadata } };
};

export const OF_DAEMON_SET = {
  ownerReferences: [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'agent', uid: '1', controller: true }],
};

/** Generates a spec in which each of these layers is a component, for the namespace of its name. */
export async function generatePolicies(emit, layers, top = {}) {
  const components = Object.entries(layers).map(([name, layer]) => [
    name,
    { emit, ...layer, pods: { namespaces: name, kubeVersion: '1.34', ...layer.pods } },
  ]);
  const p = enter({ 'tolerate.yaml': { ...top, components: Object.fromEntries(components) } });
  await generate();
  return p;
}

/** The pods as the real Kyverno leaves them. */
export function applyKyverno(p, component, pods) {
  const out = `out/${component}`;
  p.write({ 'pods.yaml': stream(...pods) });
  p.exec(tools.kyverno, ['apply', `generated/${component}/policy.yaml`, '-r', 'pods.yaml', '-o', out]);
  return pods.map((each) => {
    const file = `${out}/${each.metadata.name}-mutated.yaml`;
    return (p.exists(file) && objectsOf(p.read(file))[0]) || each;
  });
}

const POLICIES = '/apis/admissionregistration.k8s.io/v1beta1';

/** A real API server that runs policies. */
export async function startAdmission() {
  const cluster = await startControlPlane([
    '--feature-gates=MutatingAdmissionPolicy=true',
    '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
  ]);
  const admit = (each) => cluster.admit(`/api/v1/namespaces/${each.metadata.namespace}/pods`, each);
  const addNamespace = (name) => cluster.create('/api/v1/namespaces', { metadata: { name } });
  const add = (kind, object) => cluster.create(`${POLICIES}/${kind}?fieldValidation=Strict`, object);
  async function addPolicy(p, component) {
    await addNamespace(component);
    await add('mutatingadmissionpolicies', p.yaml(`generated/${component}/policy.yaml`));
    await add('mutatingadmissionpolicybindings', p.yaml(`generated/${component}/binding.yaml`));
  }
  let installs = 0;
  return {
    ...cluster,
    admit: (pods) => Promise.all(pods.map(admit)),
    /** A policy takes seconds to act. Once one that came later does, these do too. */
    async install(p, components) {
      for (const component of components) await addPolicy(p, component);
      const last = `last-${installs++}`;
      await addPolicy(await generatePolicies('policy', { [last]: { tolerations: ['last:*'] } }), last);
      process.chdir(p.dir);
      await cluster.until('the policies', async () =>
        (await admit(pod(`${last}/probe`))).spec.tolerations.some(({ key }) => key === 'last'),
      );
    },
  };
}
