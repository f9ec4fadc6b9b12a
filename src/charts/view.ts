import { type Diagnostic, holding } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { isTolerationShaped } from '../fields/tolerations/index.js';
import { readLedger } from '../io/ledger.js';
import { type Data, getAt, isData, type Path, stringsIn } from '../kube/path.js';
import { type Assignment, isInList, listAround, withWholeLists } from '../kube/values.js';
import { placeOf } from '../prove/rendering.js';
import type { Job } from '../repo/job.js';
import type { Wiring } from '../repo/wiring.js';
import type { Layer, Rule } from '../spec/model.js';
import { outrankingWarnings } from './outranking.js';
import type { Placeholders } from './placeholders.js';
import { type Release, releaseOf } from './release.js';
import type { Instance, ReleaseSource } from './source.js';
import { copiesOf, stackAround, type Stacked } from './stacking.js';

/** An instance, ready to be planned. Its job has findings of its own, and its tolerations' placeholders filled. */
export interface View extends Instance {
  stacked: Stacked;
  isByHand: boolean;
  /** Absent where there is no chart to render. */
  release?: Release;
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

/** A rule that names a workload of the source also means it where a deployer has renamed the release. */
function withRenamedRules(job: Job, from: string, to: string): Job {
  const renamed = (rule: Rule): Rule[] => {
    const name = rule.match.name?.replace(from, () => to);
    const isNew = from !== to && name !== rule.match.name && !rule.match.name?.includes(to);
    return isNew ? [rule, { ...rule, match: { ...rule.match, name } }] : [rule];
  };
  return { ...job, target: { ...job.target, rules: job.target.rules.flatMap(renamed) } };
}

/** Each readable copy under `helm.values` vouches for one text of values that cannot be read. */
export function unvouched(job: Job, findings: readonly Diagnostic[]): readonly Diagnostic[] {
  const others = findings.filter(({ code }) => code !== 'values-not-read');
  if (findings.length - others.length <= copiesOf(job).length) return others;
  // A stub stands for those values, though it proves nothing about them.
  return findings.map((each) => (others.includes(each) || job.target.helm.stubs ? each : holding(each)));
}

export const takesOutput = ({ job, stacked, listsComponent }: View): boolean =>
  job.route.editsSource ?? (job.route.isValuesFile ? Boolean(stacked.ours) : listsComponent === true);

/** What is left to do for a view to take our output. `postRenderer` is as in `Lacks`. */
export const wiringOf = (view: View, postRenderer?: number): Wiring[] =>
  view.wiring({ output: !takesOutput(view) || view.isByHand, postRenderer });

/** The place of a view, for the end of a message. */
export const placeOfView = (view: Instance): string => labelOf(view) + placeOf(view.deployer);

export const labelOf = ({ description: { label } }: Instance): string => (label ? ` in ${label}` : '');

/** Declared paths do without a chart that nothing names, unless that would take back what a render has found. */
const doesWithoutChart = ({ target: { helm, rules }, folder }: Job): boolean =>
  Boolean(helm.paths?.some(({ as }) => !as)) && rules.length === 0 && !readLedger(folder)?.probed;

export async function openView(instance: Instance, source: ReleaseSource): Promise<View> {
  const { description, deployer } = instance;
  const ownName =
    (deployer && source.own.length === 1 && source.own[0]?.description.name) || description.name;
  const job = withRenamedRules(
    withFilled(
      {
        ...instance.job,
        target: { ...instance.job.target, changesJobs: description.replaces },
        findings: [],
      },
      description.placeholders,
    ),
    ownName,
    description.name,
  );
  const { target, run, findings } = job;
  const { noChart, flags = [], at = target.at } = description;
  const bare = releaseOf(target.helm, description, run.spec.folder);
  if (!bare && !source.isByHand && !doesWithoutChart(job)) throw new InputError(noChart ?? []);
  const stacked = await stackAround(job, description, bare?.chart);
  const { values, overrides, revision } = stacked;
  findings.push(
    ...(deployer?.findings ?? []),
    ...(bare ? [] : unvouched(job, description.findings)),
    ...(source.isByHand && !deployer ? [] : outrankingWarnings({ overrides, flags }, at)),
  );
  const release = bare && { ...bare, chart: { ...bare.chart, revision }, values, overrides };
  return { ...instance, isByHand: source.isByHand === true && !deployer, job, stacked, release };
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
    return job.route.isValuesFile ? typed : placeholders.restoreInPodRules(typed);
  };
  return [
    ...assignments.filter(isHere),
    ...withWholeLists(
      assignments.filter((each) => !isHere(each)),
      () => allValues,
    ),
  ].map(({ path, value }) => ({ path, value: restored(value, path) }));
}

/** What of the user's values is written along with these: a string of values, and each list of which we set a part. */
export const repeatedWith = ({ description }: View, assignments: readonly Assignment[]): string[] =>
  [
    description.home.text ?? '',
    ...assignments.flatMap(({ value }) =>
      Array.isArray(value) && value.some(isData) && !isTolerationShaped(value) ? stringsIn(value) : [],
    ),
  ].filter(Boolean);
