import { InputError } from '../diagnostics/failure.js';
import { getAt, type Data, type Path } from '../kube/path.js';
import { isInList, listAround, withWholeLists, type Assignment } from '../kube/values.js';
import type { Deployer } from '../repo/deployers.js';
import type { Job } from '../repo/job.js';
import type { Layer } from '../spec/model.js';
import { defaultsWithoutHelm, needsNoChart } from './chartless.js';
import { outrankingWarnings } from './outranking.js';
import type { Placeholders } from './placeholders.js';
import { releaseOf, type Release } from './release.js';
import type { Description, ReleaseSource } from './source.js';
import { stackAround, type Stacked } from './stacking.js';

/** One description of a release, ready to be planned. */
export interface View {
  /** With the placeholders in its own tolerations filled, as the cluster will see them. */
  job: Job;
  source: ReleaseSource;
  deployer?: Deployer;
  description: Description;
  stacked: Stacked;
  /** Absent where there is no chart to render. */
  release?: Release;
  /** The chart's own values, where they can be read and helm cannot be run. */
  defaults?: Data;
}

function withFilled(job: Job, placeholders: Placeholders | undefined): Job {
  if (!placeholders) return job;
  const fill = (layer: Layer): Layer => ({
    ...layer,
    additions: layer.additions.map((addition) => ({
      ...addition,
      tolerations: addition.tolerations.map((each) => placeholders.fillToleration(each)),
    })),
  });
  const { layers, rules } = job.target;
  const filled = {
    layers: layers.map(fill),
    rules: rules.map((rule) => ({ ...rule, layer: fill(rule.layer) })),
  };
  return { ...job, target: { ...job.target, ...filled } };
}

export async function openView(
  typed: Job,
  source: ReleaseSource,
  description: Description,
  deployer?: Deployer,
): Promise<View> {
  const job = withFilled(typed, description.placeholders);
  const { target, run, findings } = job;
  const { home, noChart, flags = [], at = target.at } = description;
  const bare = releaseOf(target.helm, description, run.spec.folder);
  const isBlind = source.isByHand ? !bare : await needsNoChart(job, bare, home);
  if (!bare && !isBlind) throw new InputError(noChart ?? []);
  const defaults = bare && !isBlind ? await defaultsWithoutHelm(job, bare, home) : undefined;
  const rendered = isBlind || defaults ? undefined : bare;
  const stacked = await stackAround(job, source, description, rendered?.chart);
  const { values, overrides } = stacked;
  findings.push(
    ...description.findings,
    ...(source.isByHand ? [] : outrankingWarnings({ overrides, flags }, at)),
  );
  return {
    job,
    source,
    deployer,
    description,
    stacked,
    release: rendered && { ...rendered, values, overrides },
    defaults,
  };
}

/** Values as they must be written: a list that the home lacks is repeated whole, and placeholders are put back. */
export function writable(
  { job, description }: View,
  assignments: readonly Assignment[],
  allValues: Data,
): Assignment[] {
  const { home, placeholders } = description;
  const present = assignments.some(({ path }) => isInList(path)) ? home.present() : {};
  const isHere = ({ path }: Assignment): boolean =>
    isInList(path) && Array.isArray(getAt(present, listAround(path) ?? []));
  const restored = (value: unknown, path: Path): unknown => {
    if (!placeholders) return value;
    const typed = placeholders.restore(value, path);
    // Nothing fills in the name of a release in a plain values file.
    return job.target.emit === 'values' ? typed : placeholders.restoreInPodRules(typed);
  };
  return [
    ...assignments.filter(isHere),
    ...withWholeLists(
      assignments.filter((each) => !isHere(each)),
      () => allValues,
    ),
  ].map(({ path, value }) => ({ path, value: restored(value, path) }));
}
