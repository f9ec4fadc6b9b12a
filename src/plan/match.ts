import { globMatches } from '../kube/glob.js';
import { labelOf } from '../kube/node-selection.js';
import type { Identity, Workload } from '../kube/workload.js';
import type { Match } from '../spec/model.js';

export const matches = (match: Match, workload: Workload): boolean =>
  (['kind', 'name', 'namespace'] as const).every((field) => {
    const glob = match[field];
    const texts = [workload[field] ?? '', ...((field === 'namespace' && workload.landsIn) || [])];
    return glob === undefined || texts.some((text) => globMatches(glob, text));
  }) && Object.entries(match.labels ?? {}).every(([key, value]) => labelOf(workload.labels, key) === value);

/** Only a rule that clearly means a DaemonSet may pin it: that takes a node agent off every other node. */
export const singlesOutDaemons = ({ kind, name }: Match): boolean =>
  kind === 'DaemonSet' || (name !== undefined && !/[*?]/.test(name));

/** Only a rule that clearly means a Job or a bare Pod may make a change to it that the API server refuses where it exists. */
export const singlesOut = ({ kind, name = '*' }: Match, workload: Identity): boolean =>
  kind === workload.kind || /[^*]/.test(name);
