import { globMatches } from '../kube/glob.js';
import { labelOf } from '../kube/node-selection.js';
import type { Identity, Workload } from '../kube/workload.js';
import type { Match } from '../spec/model.js';

/** Each condition may hold for the workload as it is written, or as it is deployed. */
export function matches(match: Match, workload: Workload): boolean {
  const forms = [workload, ...(workload.deployedAs ?? []).map((each) => ({ ...workload, ...each }))];
  const fits = (field: 'kind' | 'name' | 'namespace'): boolean => {
    const glob = match[field];
    return glob === undefined || forms.some((each) => globMatches(glob, each[field] ?? ''));
  };
  const hasLabel = ([key, value]: [string, string]): boolean =>
    forms.some(({ labels }) => labelOf(labels, key) === value);
  return (
    fits('kind') && fits('name') && fits('namespace') && Object.entries(match.labels ?? {}).every(hasLabel)
  );
}

/** Only a rule that clearly means a DaemonSet may pin it: that takes a node agent off every other node. */
export const singlesOutDaemons = ({ kind, name }: Match): boolean =>
  kind === 'DaemonSet' || (name !== undefined && !/[*?]/.test(name));

/** Only a rule that clearly means a Job or a bare Pod may make a change to it that the API server refuses where it exists. */
export const singlesOut = ({ kind, name = '*' }: Match, workload: Identity): boolean =>
  kind === workload.kind || /[^*]/.test(name);
