import { getAt } from '../../../src/kube/path.js';
import { objectsOf } from '../../support/project.js';

export const INFRA = { key: 'dedicated', operator: 'Equal', value: 'infra', effect: 'NoSchedule' };
export const ADD_INFRA = ['-t', 'dedicated=infra:NoSchedule'];

export const INFRA_LINES = `\
        - key: dedicated
          operator: Equal
          value: infra
          effect: NoSchedule
`;

/** A workload whose pod spec ends in `more`. */
export const workload = (name, more = '', kind = 'Deployment') => `\
apiVersion: ${kind === 'Job' ? 'batch' : 'apps'}/v1
kind: ${kind}
metadata:
  name: ${name}
spec:
  template:
    spec:
      containers:
        - name: app # the only one
${more}`;

export const OWN = '      tolerations:\n        - {key: own, operator: Exists}\n';
export const injected = (name) => workload(name, `      tolerations:\n${INFRA_LINES}`);
export const SERVICE = 'apiVersion: v1\nkind:   Service\nmetadata: {name: "web"}\n';

export const podSpecOf = (object) => getAt(object, ['spec', 'template', 'spec']) ?? object.spec;

/** The keys that each object tolerates, by its name. */
export const keysIn = (stream) =>
  Object.fromEntries(
    objectsOf(stream).map((object) => [
      object.metadata.name,
      podSpecOf(object)?.tolerations?.map(({ key }) => key ?? '*') ?? [],
    ]),
  );
