import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Lacks, PostRendering } from '../../charts/source.js';
import { byHelm } from '../../charts/values-file.js';
import { badInput } from '../../diagnostics/failure.js';
import { NO_VALUES, POST_RENDER } from '../../forms/form.js';
import { WITH_HELM_PLUGIN } from '../../io/helm-plugin.js';
import { showPath, wayFrom } from '../../io/paths.js';
import { STDIN } from '../../io/read.js';
import { type Data, listAt, textAt } from '../../kube/path.js';
import { injectWords, type Job, valuesFileOf } from '../../repo/job.js';
import { fullName } from '../../repo/objects.js';
import { byHand, lineOf, type Wiring } from '../../repo/wiring.js';
import { type Target } from '../../spec/model.js';
import { environmentsOfSource } from './installed.js';
import { asTyped } from './lines.js';
import type { HelmfileRelease } from './release.js';
import type { StateRelease } from './state.js';

const argumentsOf = (job: Job, { file }: StateRelease): string[] => injectWords(job, dirname(file));

/** Whether the release has tolerate as its post-renderer, for this very component. */
export const runsInject = (job: Job, chosen: StateRelease): boolean =>
  chosen.release.postRenderer === 'tolerate' &&
  isDeepStrictEqual(chosen.release.postRendererArgs, argumentsOf(job, chosen));

const UNREADABLE = 'the release cannot be found in that file without running its templates';

/** Whether the spec has something else in mind for the release in another environment. */
export const differsElsewhere = ({ run, target: { source, selected } }: Job): boolean =>
  selected?.outsiders !== undefined ||
  run.spec.targets.some(
    ({ source: other }) =>
      other.environment !== source.environment &&
      other.name === source.name &&
      other.paths[0]?.path === source.paths[0]?.path,
  );

/** Whether an entry that is meant for one environment would also reach others, for which nothing is proved. */
function reachesOthers(job: Job, helmfile: HelmfileRelease, typed: Data): boolean {
  const { source, routes, selected } = job.target;
  const proved = selected?.clusters ?? [source.environment];
  const named = environmentsOfSource(job, helmfile);
  const others = named.filter((name) => name !== 'default' && !proved.includes(name));
  const values = listAt(typed, 'values');
  const mayDiffer =
    !isDeepStrictEqual(values, helmfile.chosen.release.values ?? []) ||
    (!routes && values.some((each) => String(each).endsWith('.gotmpl')));
  const hasOtherTwin = helmfile.twins?.some(
    ({ environment, target }) => environment !== (source.environment ?? 'default') && target !== job.target,
  );
  return (
    hasOtherTwin ||
    differsElsewhere(job) ||
    (source.environment !== undefined && others.length > 0 && mayDiffer)
  );
}

/** The way to a file of ours, as a release lists it. */
const entryFor = (file: string, { file: own, release }: StateRelease): string =>
  wayFrom(join(dirname(own), textAt(release, 'valuesPathPrefix') ?? ''), file);

/** An entry from a run that selected more reaches the environments that are now left out. */
export function refuseWiderEntry(job: Job, chosen: StateRelease): void {
  const { target, folder } = job;
  const entry = entryFor(valuesFileOf(folder), chosen);
  if (!target.selected?.outsiders || !listAt(asTyped(job, chosen).typed, 'values').includes(entry)) return;
  const message = `the release ${fullName(chosen)} lists ${entry} in every environment, though the spec asks for something else in some`;
  throw badInput('unwanted', message, 'take out that line, and run "tolerate generate"', target.at);
}

/** Lists our values last. Where they are apart, or could harm another environment, in a way that one alone reads. */
export function valuesWiring(job: Job, helmfile: HelmfileRelease, isApart = false): Wiring {
  const { folder } = job;
  const { chosen, source } = helmfile;
  const { place, typed } = asTyped(job, chosen);
  const [ours, none] = [valuesFileOf(folder), join(folder, NO_VALUES)].map((file) => entryFor(file, chosen));
  const isForOne = isApart || (typed !== undefined && reachesOthers(job, helmfile, typed));
  const entry = isForOne
    ? `{{ if eq .Environment.Name \`${source.environment ?? 'default'}\` }}${ours}{{ else }}${none}{{ end }}`
    : ours;
  const isList = Array.isArray(typed?.values ?? []);
  return {
    folder,
    wires: [{ ...place, path: ['values'], entry, mayCopy: true }],
    obstacle: !typed ? UNREADABLE : isList ? undefined : 'its values are made by a template',
    isForOne,
  };
}

/** Whether the release lists the empty file that stands for our values in its other environments. */
export const listsNoValues = (job: Job, chosen: StateRelease): boolean =>
  listAt(asTyped(job, chosen).typed, 'values').some((each) =>
    String(each).includes(`${basename(job.folder)}/${NO_VALUES}`),
  );

const hasPostRenderer = ({ release, defaults }: StateRelease): boolean =>
  Boolean(release.postRenderer ?? defaults.postRenderer);

function postRendererObstacle({ run }: Job, chosen: StateRelease): string | undefined {
  if (run.spec.file === STDIN) return 'the spec has no file for the post-renderer to read';
  if (hasPostRenderer(chosen)) return 'the release has a post-renderer already, and helm takes only one';
  return undefined;
}

function postRendererWiring(job: Job, chosen: StateRelease, major: number): Wiring {
  const { place, typed } = asTyped(job, chosen);
  return {
    folder: join(job.folder, POST_RENDER),
    wires: [
      { ...place, path: ['postRenderer'], entry: 'tolerate', replaces: true },
      { ...place, path: ['postRendererArgs'], entry: argumentsOf(job, chosen), replaces: true },
    ],
    needs: major < 4 ? 'deploy with tolerate on the PATH' : `deploy with: ${WITH_HELM_PLUGIN} helmfile apply`,
    obstacle: typed ? postRendererObstacle(job, chosen) : UNREADABLE,
  };
}

/** Wiring is given up where it would harm a twin. One that is asked the same is proved by its own target. */
function sparingTwins(job: Job, { source, twins = [] }: HelmfileRelease, wiring: Wiring): Wiring {
  const asksTheSame = (target: Target): boolean =>
    isDeepStrictEqual(injectWords({ ...job, target }), injectWords(job));
  const twin = twins
    .filter(({ environment }) => !wiring.isForOne || environment === (source.environment ?? 'default'))
    .find(({ target }) => !target || ((wiring.needs ?? target.selected) && !asksTheSame(target)));
  if (!twin || wiring.obstacle) return wiring;
  const obstacle = `the same lines also make the release ${twin.name}, which needs something else`;
  return byHand(
    { ...job, folder: wiring.folder },
    'give each release its own lines in the helmfile',
    obstacle,
  );
}

export function releaseWiring(
  job: Job,
  helmfile: HelmfileRelease,
  { output, postRenderer }: Lacks,
): Wiring[] {
  const { chosen } = helmfile;
  const isPatched =
    postRenderer === undefined ||
    (job.target.helm.postRender && hasPostRenderer(chosen)) ||
    runsInject(job, chosen);
  return [
    ...(output ? [valuesWiring(job, helmfile)] : []),
    ...(isPatched ? [] : [postRendererWiring(job, chosen, postRenderer)]),
  ].map((each) => sparingTwins(job, helmfile, each));
}

export function postRendering(job: Job, chosen: StateRelease, major: number): PostRendering {
  const patch = `its patch is in ${showPath(join(job.folder, POST_RENDER))}`;
  const isListed = runsInject(job, chosen);
  const byRelease = byHelm(job, major, (isHidden) => {
    if (isHidden)
      return `${patch}, but Helm 3 hides hooks from a post-renderer. Use Helm 4, or copy it to the release's jsonPatches`;
    if (isListed) return `${patch}, and the release's postRenderer applies it`;
    return `${patch}. To apply it, ${lineOf(postRendererWiring(job, chosen, major))}`;
  });
  return { ...byRelease, isOn: byRelease.isOn || isListed };
}
