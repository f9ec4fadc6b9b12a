import { policySpec } from './admission.js';
import type { Form } from './form.js';

/** A Kyverno MutatingPolicy, for a cluster that runs no MutatingAdmissionPolicy. */
export const KYVERNO: Form = {
  name: 'kyverno',
  mainFile: 'kustomization.yaml',
  write(changes, layout) {
    const admission = changes.admission();
    const policy = layout.render('policy.yaml', {
      apiVersion: 'policies.kyverno.io/v1',
      kind: 'MutatingPolicy',
      metadata: { name: admission.name },
      spec: {
        // Kyverno would also aim it at Deployments and the like, where the paths of a pod are wrong.
        autogen: { podControllers: { controllers: [] } },
        // "kyverno apply" knows no labels of a namespace, and then passes over the selector.
        matchConditions: [
          {
            name: 'namespaces',
            expression: `object.metadata.namespace in ${JSON.stringify(admission.namespaces)}`,
          },
        ],
        ...policySpec(admission),
      },
    });
    const kustomization = layout.render('policy-kustomization.yaml', { resources: ['policy.yaml'] });
    return {
      files: new Map([
        ['kustomization.yaml', kustomization],
        ['policy.yaml', policy],
      ]),
    };
  },
};
