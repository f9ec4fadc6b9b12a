import type { Position } from '../diagnostics/diagnostic.js';
import type { Data } from '../kube/path.js';
import type { Labels } from '../kube/toleration.js';

/** Which pods a policy is for, and in what cluster. */
export interface PodChoice {
  namespaces: string[];
  labels: Labels;
  kubeVersion?: { minor: number; at: Position };
}

/** Expressions in CEL. Each mutation gives a JSON patch, and sees the pod as the one before it left it. */
export interface Program {
  variables: Record<string, string>;
  mutations: string[];
}

/** A change to each chosen pod, as it is made. */
export interface Admission extends PodChoice, Program {
  name: string;
}

const hasWildcard = (namespaces: readonly string[]): boolean => namespaces.some((each) => each.includes('*'));

/** The conditions of a policy, for the namespace that an expression gives. No name holds a sign of a pattern but `*`. */
export const namespaceConditions = (namespace: string, names: readonly string[]): Data[] => [
  {
    name: 'namespaces',
    expression: hasWildcard(names)
      ? `${namespace}.matches("^(${names.join('|').replaceAll('*', '.*')})$")`
      : `${namespace} in ${JSON.stringify(names)}`,
  },
];

/** The part of a policy that Kubernetes and Kyverno spell alike. */
export function policySpec(
  { namespaces, labels, variables, mutations }: Admission,
  namespace = 'request.namespace',
): Data {
  const named = Object.entries(variables).map(([name, expression]) => ({ name, expression }));
  // A policy with nothing to do is still written, to take the place of the one that the cluster has.
  const expressions = mutations.length > 0 ? mutations : ['[JSONPatch{}].filter(patch, false)'];
  return {
    // With "Fail", any fault would deny the pod.
    failurePolicy: 'Ignore',
    reinvocationPolicy: 'IfNeeded',
    matchConstraints: {
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
      ...(!hasWildcard(namespaces) && {
        namespaceSelector: {
          matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: namespaces }],
        },
      }),
      ...(Object.keys(labels).length > 0 && { objectSelector: { matchLabels: labels } }),
    },
    ...(hasWildcard(namespaces) && { matchConditions: namespaceConditions(namespace, namespaces) }),
    ...(named.length > 0 && { variables: named }),
    mutations: expressions.map((expression) => ({ patchType: 'JSONPatch', jsonPatch: { expression } })),
  };
}
