import { dataAt, listAt, textAt, type Data } from './path.js';

const POD_MAKERS = {
  '': ['pods'],
  apps: ['deployments', 'statefulsets', 'daemonsets', 'replicasets'],
  batch: ['jobs', 'cronjobs'],
};

/** The roles of every cluster that may create pods. */
const WIDE_ROLES = ['cluster-admin', 'admin', 'edit'];

const allows = (rule: unknown, key: string, name: string): boolean =>
  listAt(rule, key).some((each) => each === name || each === '*');

/** A rule that is limited to some names allows no `create`. */
const createdBy = (rule: unknown): string[] =>
  allows(rule, 'verbs', 'create') && listAt(rule, 'resourceNames').length === 0
    ? Object.entries(POD_MAKERS)
        .filter(([group]) => allows(rule, 'apiGroups', group))
        .flatMap(([, resources]) => resources.filter((each) => allows(rule, 'resources', each)))
    : [];

/** Whether a role or a binding lets a program create pods, or workloads that do. */
export function letsCreatePods(object: Data): boolean {
  const isForPeople = Object.keys(dataAt(object, 'metadata', 'labels')).some((key) =>
    key.startsWith('rbac.authorization.k8s.io/aggregate-to-'),
  );
  if (!isForPeople && listAt(object, 'rules').flatMap(createdBy).length > 0) return true;
  return (
    textAt(object, 'roleRef', 'kind') === 'ClusterRole' &&
    WIDE_ROLES.includes(textAt(object, 'roleRef', 'name') ?? '') &&
    listAt(object, 'subjects').some((subject) => textAt(subject, 'kind') === 'ServiceAccount')
  );
}
