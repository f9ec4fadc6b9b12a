import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { masked, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { narrowed } from '../../charts/resource/choice.js';
import type { Lacks, PostRendering } from '../../charts/source.js';
import { byHelm } from '../../charts/values-file.js';
import { badInput, collecting } from '../../diagnostics/failure.js';
import { NO_VALUES, POST_RENDER } from '../../forms/form.js';
import { WITH_HELM_PLUGIN } from '../../io/helm-plugin.js';
import { physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { STDIN } from '../../io/read.js';
import { type Data, dataAt, isData, listAt, mapStrings, textAt } from '../../kube/path.js';
import { injectWords, type Job, valuesFileOf } from '../../repo/job.js';
import { fullName } from '../../repo/objects.js';
import { treeOf } from '../../repo/tree.js';
import { lineOf, type Wire, type Wiring } from '../../repo/wiring.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream } from '../../yaml/stream.js';
import { environmentsOfSource } from './installed.js';
import type { HelmfileRelease } from './release.js';
import type { StateRelease } from './state.js';
import { contextOf } from './typed.js';

const argumentsOf = (job: Job, { file }: StateRelease): string[] => injectWords(job, dirname(file));

/** Whether the release has tolerate as its post-renderer, for this very component. */
export const runsInject = (job: Job, chosen: StateRelease): boolean =>
  chosen.release.postRenderer === 'tolerate' &&
  isDeepStrictEqual(chosen.release.postRendererArgs, argumentsOf(job, chosen));

/** The place of a release in its file, and its fields as they are typed there. */
function asTyped({ run }: Job, chosen: StateRelease): { place: Omit<Wire, 'path' | 'entry'>; typed?: Data } {
  const tree = treeOf(run, 'nothing');
  const bases = listAt(chosen.state, 'bases').map((base) => resolve(dirname(chosen.file), String(base)));
  const files = [chosen.file, ...bases].map(physicalPath).filter((path) => tree.has(path));
  const named = files.flatMap((file) =>
    [...splitStream(tree.read({ path: file }), showPath(file))].flatMap((document, index) => {
      const { text, unmask } = masked(document.text, TEMPLATE_ACTION);
      const parsed = collecting([], () => loadDocument({ ...document, text }));
      const { releases, templates } = dataAt(mapStrings(parsed, unmask));
      // A template that has the name of a release is that release's alone.
      const entries = [
        ...listAt(releases).map((typed, item) => ({ typed, path: ['releases', item] })),
        ...Object.entries(dataAt(templates)).map(([key, typed]) => ({ typed, path: ['templates', key] })),
      ];
      return entries.flatMap(({ typed, path }) =>
        isData(typed) && typed.name === chosen.name ? { file, index, path, typed } : [],
      );
    }),
  );
  const isInNamespace = (typed: Data): boolean => (typed.namespace ?? '') === (chosen.namespace ?? '');
  const [found, second] = narrowed(
    named,
    ({ typed }) => isInNamespace(typed) && contextOf(typed) === contextOf(chosen.release),
    ({ typed }) => isInNamespace(typed),
    () => true,
  );
  const holder = { path: found?.path ?? ['releases', 0], name: `the release ${fullName(chosen)}` };
  return {
    place: { file: found?.file ?? physicalPath(chosen.file), index: found?.index, holder },
    typed: second ? undefined : found?.typed,
  };
}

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
  return differsElsewhere(job) || (source.environment !== undefined && others.length > 0 && mayDiffer);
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

/** A helmfile that is listed several times makes several releases of the same lines. */
function twinObstacle(job: Job, { chosen, all }: HelmfileRelease): string | undefined {
  const { place } = asTyped(job, chosen);
  const isPlaced = (twin: StateRelease): boolean =>
    job.run.spec.targets.some(({ source }) => source.name?.endsWith(fullName(twin)));
  const twin = all
    .filter(
      (each) => each.file === chosen.file && each.name === chosen.name && each.namespace !== chosen.namespace,
    )
    .find(
      (each) =>
        !isPlaced(each) && isDeepStrictEqual(asTyped(job, each).place.holder?.path, place.holder?.path),
    );
  return twin && `the same lines also make the release ${fullName(twin)}, which has no component`;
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
  ].map((each) => ({ ...each, obstacle: each.obstacle ?? twinObstacle(job, helmfile) }));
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
