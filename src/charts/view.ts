import { type Diagnostic, holding } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { isTolerationShaped } from '../fields/tolerations/index.js';
import type { Files } from '../io/files.js';
import { readLedger } from '../io/ledger.js';
import { type Data, getAt, isData, type Path, stringsIn } from '../kube/path.js';
import { type Assignment, isInList, listAround, withWholeLists } from '../kube/values.js';
import { placeOf } from '../prove/rendering.js';
import { type Job, valuesFileOf } from '../repo/job.js';
import { standInFor } from '../repo/state.js';
import { treeOf } from '../repo/tree.js';
import type { Wiring } from '../repo/wiring.js';
import type { FileReference, Layer, Rule, Target } from '../spec/model.js';
import { outrankingWarnings } from './outranking.js';
import type { Placeholders } from './placeholders.js';
import { type ChartReference, readValuesFile, type Release, releaseOf, type Revision } from './release.js';
import type { Description, Instance, ReleaseSource } from './source.js';
import { asValuesText, type ValuesText } from './values.js';

/** The user's values below and above the place where ours go, and our values file if the release lists it. */
type Stacked = Pick<Release, 'values' | 'ours' | 'overrides'> & { revision?: Revision };

/** An instance, ready to be planned. Its job has findings of its own, and its tolerations' placeholders filled. */
export interface View extends Instance {
  stacked: Stacked;
  isByHand: boolean;
  /** Absent where there is no chart to render. */
  release?: Release;
}

function withFilled(target: Target, placeholders: Placeholders | undefined): Target {
  if (!placeholders) return target;
  const fill = (layer: Layer): Layer => ({
    ...layer,
    additions: layer.additions.map((addition) => ({
      ...addition,
      tolerations: addition.tolerations.map((each) => placeholders.fillToleration(each)),
    })),
  });
  const layers = target.layers.map(fill);
  return { ...target, layers, rules: target.rules.map((rule) => ({ ...rule, layer: fill(rule.layer) })) };
}

/** A rule that names a workload of the source also means it where a deployer has renamed the release. */
function withRenamed(rule: Rule, from: string, to: string): Rule[] {
  const name = rule.match.name?.replace(from, () => to);
  const isNew = name !== rule.match.name && !rule.match.name?.includes(to);
  return isNew ? [rule, { ...rule, match: { ...rule.match, name } }] : [rule];
}

/** Beside another source key, `helm.values` stand for values that cannot be read. */
const copiesOf = ({ target }: Job): FileReference[] =>
  target.source.paths.length > 0 ? target.helm.values : [];

/** Through a ConfigMap, only their text shows which file some values are from. */
export const isTextOf = (path: string, { file, typed }: ValuesText, files: Files): boolean =>
  file === path || (typed !== undefined && [standInFor(path), files.peek(path)].includes(typed));

export async function stackAround(
  job: Job,
  { stack, home, placeholders }: Description,
  chart?: ChartReference,
): Promise<Stacked> {
  const { run, route } = job;
  const { listed, inline = [], above = [], revision, lacksLowest } = await stack(chart);
  const copies = copiesOf(job).map((file) => readValuesFile(file, treeOf(run, 'nothing')));
  const wholes = (placeholders?.wholes ?? []).filter(({ path }) => !isInList(path));
  const fixed = wholes.length > 0 ? [...above, asValuesText('a placeholder', wholes)] : above;
  const file = route.isValuesFile ? valuesFileOf(job.folder) : home.file;
  if (file === undefined) return { values: [...listed, ...copies, ...inline], overrides: fixed, revision };

  const found = listed.findLastIndex((each) => isTextOf(file, each, run.files));
  const place = found === -1 ? listed.length : found;
  const below = listed.slice(0, place).toSpliced(lacksLowest ? 0 : place, 0, ...copies);
  const overrides = [...listed.slice(place + 1), ...inline, ...fixed];
  if (route.isValuesFile) return { values: below, ours: listed[place], overrides, revision };
  return { values: [...below, ...listed.slice(place, place + 1)], overrides, revision };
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
  const filled = withFilled(instance.job.target, description.placeholders);
  const rules = filled.rules.flatMap((rule) => withRenamed(rule, ownName, description.name));
  const target = { ...filled, rules, changesJobs: description.replaces };
  const job: Job = { ...instance.job, target, findings: [] };
  const { run, findings } = job;
  const { noChart, flags = [], at = target.at } = description;
  const bare = releaseOf(target.helm, description, run.spec.folder);
  if (!bare && !source.isByHand && !doesWithoutChart(job)) throw new InputError(noChart ?? []);
  const stacked = await stackAround(job, description, bare?.chart);
  const { values, overrides, revision } = stacked;
  const isByHand = source.isByHand === true && !deployer;
  findings.push(
    ...(deployer?.findings ?? []),
    ...(bare ? [] : unvouched(job, description.findings)),
    ...(isByHand ? [] : outrankingWarnings({ overrides, flags }, at)),
  );
  const release = bare && { ...bare, chart: { ...bare.chart, revision }, values, overrides };
  return { ...instance, isByHand, job, stacked, release };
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
  const elsewhere = assignments.filter((each) => !isHere(each));
  const all = [...assignments.filter(isHere), ...withWholeLists(elsewhere, () => allValues)];
  return all.map(({ path, value }) => ({ path, value: restored(value, path) }));
}

/** What of the user's values is written along with these: a string of values, and each list of which we set a part. */
export const repeatedWith = ({ description }: View, assignments: readonly Assignment[]): string[] =>
  [
    description.home.text ?? '',
    ...assignments.flatMap(({ value }) =>
      Array.isArray(value) && value.some(isData) && !isTolerationShaped(value) ? stringsIn(value) : [],
    ),
  ].filter(Boolean);
