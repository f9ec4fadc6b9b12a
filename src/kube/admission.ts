import { matchKey, tolerates, type Taint, type Toleration } from './toleration.js';

const PREFIX = 'node.kubernetes.io/';
const DEFAULT_SECONDS = 300;

/** What a cordon amounts to, whether or not the node controller has added the taint yet. */
export const CORDON: Taint = { key: `${PREFIX}unschedulable`, effect: 'NoSchedule' };

const condition = (name: string, effect: string): Toleration => ({
  key: PREFIX + name,
  operator: 'Exists',
  effect,
});

const NODE_DOWN = ['not-ready', 'unreachable'].map((name) => condition(name, 'NoExecute'));
const NODE_STRAINED = ['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'].map((name) =>
  condition(name, 'NoSchedule'),
);
const NO_NETWORK = condition('network-unavailable', 'NoSchedule');

/** Keys of taints that Kubernetes sets and lifts by itself, so that a healthy cluster shows none. */
export const isConditionKey = (key: string): boolean =>
  /^node\.(?:alpha\.|cloudprovider\.|cluster\.x-)?(?:kubernetes|k8s)\.io\//.test(key);

/** The DaemonSet controller's entries take the place of their twins, time limits and all. */
function withDaemonTolerations(own: readonly Toleration[], hostNetwork: boolean): Toleration[] {
  const added = [...NODE_DOWN, ...NODE_STRAINED, ...(hostNetwork ? [NO_NETWORK] : [])];
  const twins = new Map(added.map((each) => [matchKey(each), each]));
  const updated = own.map((each) => twins.get(matchKey(each)) ?? each);
  return [...updated, ...added.filter((each) => !updated.includes(each))];
}

/** The list that a pod has once the DaemonSet controller and the API server have added theirs. */
export function admittedTolerations(
  own: readonly Toleration[],
  { daemon = false, hostNetwork = false }: { daemon?: boolean; hostNetwork?: boolean },
): Toleration[] {
  if (daemon) return withDaemonTolerations(own, hostNetwork);
  // The API server looks only at key and effect, so an entry with the wrong value also turns a default off.
  const defaults = NODE_DOWN.filter(
    (wanted) =>
      !own.some(({ key, effect }) => (!key || key === wanted.key) && (!effect || effect === wanted.effect)),
  );
  return [...own, ...defaults.map((each) => ({ ...each, tolerationSeconds: DEFAULT_SECONDS }))];
}

export interface Eviction {
  taint: Taint;
  seconds: number;
}

/** The taint that first evicts a running pod, if any does. For each, the first matching entry decides. */
export function firstEviction(
  tolerations: readonly Toleration[],
  taints: readonly Taint[],
): Eviction | undefined {
  let first: Eviction | undefined;
  for (const taint of taints) {
    if (taint.effect !== 'NoExecute') continue;
    const entry = tolerations.find((each) => tolerates(each, taint));
    const seconds = entry ? Math.max(0, entry.tolerationSeconds ?? Infinity) : 0;
    if (seconds < (first?.seconds ?? Infinity)) first = { taint, seconds };
  }
  return first;
}
