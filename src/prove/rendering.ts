import { asDoubt, type Diagnostic, error, holding, metIn, warning } from '../diagnostics/diagnostic.js';
import { formatPosition, listed } from '../diagnostics/format.js';
import type { Difference } from '../fields/field.js';
import type { Entry } from '../fields/tolerations/merge.js';
import { addTo, remembered } from '../kube/memo.js';
import { formatToleration } from '../kube/toleration.js';
import { describe, identityText } from '../kube/workload.js';
import type { WorkloadPlan } from '../plan/model.js';
import { type Deployer, isOrphan } from '../repo/deployer.js';
import { unread } from '../repo/field-table.js';
import type { Job } from '../repo/job.js';
import type { Comparison } from './compare.js';

/** One way in which a component reaches a cluster, with our output as it is on disk. */
export interface Rendering {
  comparisons: Comparison[];
  deployer?: Deployer;
  /** What bears on all its pods, and was not read. */
  unread?: Diagnostic[];
  /** That of the objects which name none. Default: the deployer's. */
  namespace?: string;
  /** The component's objects as the cluster is given them. Absent for a rendering that no cluster is known to get. */
  manifests?(): Promise<string>;
}

/** The findings that keep a pod from being proved. */
export const unreadAmong = (findings: readonly Diagnostic[]): Diagnostic[] =>
  findings.filter(({ doubt, workload }) => doubt && workload === undefined);

export function detailOf({ message, doubt = message, at }: Diagnostic): string {
  const [first = ''] = doubt.split('\n');
  return `${first.replace(/:$/, '')}${at ? ` (${formatPosition(at)})` : ''}`;
}

/** What a deployer gets wrong is only a doubt, where it is not known to deploy the component. */
export function weighed({ findings }: Job, rendering: Rendering): Rendering {
  const { deployer } = rendering;
  if (!deployer || deployer.standing === 'certain' || deployer.standing === 'named') return rendering;
  const comparisons = rendering.comparisons.flatMap((comparison): Comparison[] => {
    const { plan, differences, excuse } = comparison;
    if (differences.length === 0 || excuse) return isOrphan(deployer) ? [] : [comparison];
    const why = isOrphan(deployer)
      ? `nothing in this repository is known to deploy ${deployer.name}`
      : `it is not certain that ${deployer.name} deploys these files`;
    const cause = `${describe(plan.workload)} ${differences.map(({ text }) => text).join('; ')}${placeOf(deployer)}, though ${why}`;
    const fix =
      'if that is deployed, make it use the output and not override it. If it is not, set "via" to the kustomization that is deployed';
    const finding = metIn(deployer, unread(cause, fix, deployer.at));
    findings.push(finding);
    const isSuspect = !isOrphan(deployer) && !comparison.unreached;
    return [{ ...comparison, differences: [], unread: [finding], isSuspect }];
  });
  // What an orphan lacks, such as its cluster's variables, says nothing about the pods that are deployed.
  return isOrphan(deployer) ? { comparisons, deployer } : { ...rendering, comparisons };
}

export const REGENERATE = 'run "tolerate generate"';

/** A build that is to be checked and does not come about is a finding, since our patches test the base. */
export function noteFailure(job: Job, failure: string | undefined, what: string | Deployer): void {
  if (failure === undefined) return;
  const [name, deployer] = typeof what === 'string' ? [what] : [what.name, what];
  const message = `kustomize cannot build ${name}:\n${failure}`;
  const fix = `if the source has changed, ${REGENERATE}`;
  job.findings.push(metIn(deployer, error('build-failed', message, fix, job.target.at)));
}

export const placeOf = (deployer: Deployer | undefined): string => (deployer ? ` in ${deployer.name}` : '');

/** What several renderings find of one workload. A difference is said once, with the deployers that have it. */
function merged(seen: readonly [Comparison, Rendering][]): Comparison {
  const all = seen.map(([comparison]) => comparison);
  const faulty = all.filter(({ differences }) => differences.length > 0);
  const worst = faulty.find(({ excuse }) => !excuse) ?? faulty.at(-1) ?? (all[0] as Comparison);
  const found = new Map<string, [Difference, Set<string>]>();
  for (const [{ differences }, { deployer }] of seen) {
    for (const difference of differences) {
      const [, names] = remembered(found, `${!deployer} ${difference.text}`, () => [difference, new Set()]);
      if (deployer) names.add(deployer.name);
    }
  }
  return {
    ...worst,
    clusters: [...new Set(seen.flatMap(([, { deployer }]) => deployer?.clusterName ?? []))].sort(),
    differences: [...found.values()].map(([difference, names]) => ({
      ...difference,
      text: difference.text + (names.size > 0 ? ` in ${listed([...names], 3)}` : ''),
    })),
    unread: [...new Set(seen.flat().flatMap((each) => each.unread ?? []))],
  };
}

/** One comparison for each workload, with what any rendering finds wrong with it. */
export function byWorkload(renderings: readonly Rendering[]): Comparison[] {
  const rows = new Map<string, [Comparison, Rendering][]>();
  for (const rendering of renderings) {
    const twins = new Map<string, WorkloadPlan[]>();
    for (const comparison of rendering.comparisons) {
      const { plan } = comparison;
      const identity = JSON.stringify([identityText(plan.workload), plan.workload.at]);
      // Workloads without a name differ only in their order.
      const alike = remembered(twins, identity, () => []);
      if (!alike.includes(plan)) alike.push(plan);
      addTo(rows, identity + alike.indexOf(plan), [comparison, rendering]);
    }
  }
  return [...rows.values()].map(merged);
}

/** Doubts each pod that gets a `${...}` of the spec's, unless its deployer is known to make a string of that. */
export async function withUnfilled({ findings }: Job, rendering: Rendering): Promise<Rendering> {
  const { comparisons, deployer } = rendering;
  async function doubtsOf({ toleration, at }: Entry): Promise<Diagnostic[]> {
    const { tolerationSeconds, ...texts } = toleration;
    if (!JSON.stringify([tolerationSeconds, texts]).includes('${')) return [];
    const subject = formatToleration(toleration);
    if (!(await deployer?.variables?.())) {
      const message = `${subject} holds a placeholder, which the API server refuses`;
      const fix = "have Flux's postBuild fill it in, or write the value itself";
      return [asDoubt(warning('placeholder', message, fix, at))];
    }
    const other = Object.values((await deployer?.fill?.(texts)) ?? {}).find(
      (each) => typeof each !== 'string' && each !== null,
    );
    if (other === undefined) return [];
    const message = `Flux makes the ${typeof other} ${other} of the placeholder in ${subject}${placeOf(deployer)}, and the API server takes only a string`;
    const fix = 'write the value itself, or put quotes inside the value of the variable';
    const finding = holding(asDoubt(warning('invalid-toleration', message, fix, at)));
    findings.push(finding);
    return [finding];
  }
  const withDoubts = async (each: Comparison): Promise<Comparison> => {
    const entries = each.plan.slots.flatMap(({ fields }) => fields.tolerations.entries);
    const doubts = (await Promise.all(entries.filter(({ ours }) => ours).map(doubtsOf))).flat();
    return doubts.length > 0 ? { ...each, unread: [...(each.unread ?? []), ...doubts] } : each;
  };
  return { ...rendering, comparisons: await Promise.all(comparisons.map(withDoubts)) };
}
