import { isDeepStrictEqual } from 'node:util';
import { masked, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { narrowed } from '../../charts/resource/choice.js';
import { allOrFail, collecting } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { type Data, dataAt, isData, listAt, mapStrings, type Path } from '../../kube/path.js';
import { answeredWith } from '../../repo/deployer.js';
import { repositoryOf } from '../../repo/deployers.js';
import type { Job } from '../../repo/job.js';
import { fullName } from '../../repo/objects.js';
import { type Tree, treeOf } from '../../repo/tree.js';
import type { Wire } from '../../repo/wiring.js';
import type { Target } from '../../spec/model.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream } from '../../yaml/stream.js';
import { appliedIn } from './installed.js';
import { type HelmfileRelease, isInstalled, releasesOf, type Twin } from './release.js';
import { type StateRelease, withBases } from './state.js';
import { contextOf, filledFor, readTyped } from './typed.js';

// The lines that make a release, and what else they make: a file may be listed twice, or read in several environments.

/** The releases of a file, and its templates: one that has the name of a release is that release's alone. */
const entriesIn = (file: string, tree: Tree): { file: string; index: number; path: Path; typed: Data }[] =>
  [...splitStream(tree.read({ path: file }), showPath(file))].flatMap((document, index) => {
    const { text, unmask } = masked(document.text, TEMPLATE_ACTION);
    const parsed = collecting([], () => loadDocument({ ...document, text }));
    const { releases, templates } = dataAt(mapStrings(parsed, unmask));
    return [
      ...listAt(releases).map((typed, item) => ({ typed, path: ['releases', item] })),
      ...Object.entries(dataAt(templates)).map(([key, typed]) => ({ typed, path: ['templates', key] })),
    ].flatMap(({ typed, path }) => (isData(typed) ? { file, index, path, typed } : []));
  });

/** The place of a release in its file, and its fields as they are typed there. */
export function asTyped(
  { run, target }: Job,
  chosen: StateRelease,
  environment = target.source.environment ?? 'default',
): { place: Omit<Wire, 'path' | 'entry'>; typed?: Data } {
  const tree = treeOf(run, 'nothing');
  const files = withBases(chosen).filter((path) => tree.has(path));
  const named = files
    .flatMap((file) => run.once(['helmfile entries', file], () => entriesIn(file, tree)))
    .filter(({ typed }) => filledFor(String(typed.name), {}, environment) === chosen.name);
  const isInContext = (typed: Data): boolean =>
    contextOf({ kubeContext: chosen.defaults.kubeContext, ...typed }) === contextOf(chosen.release);
  const isInNamespace = (typed: Data): boolean => (typed.namespace ?? '') === (chosen.namespace ?? '');
  const [found, second] = narrowed(
    named,
    // The branches of an "if" may each have the release.
    ({ typed }) =>
      isInNamespace(typed) &&
      isInContext(typed) &&
      isDeepStrictEqual(listAt(typed, 'values')[0], listAt(chosen.release, 'values')[0]),
    ({ typed }) => isInNamespace(typed) && isInContext(typed),
    ({ typed }) => isInNamespace(typed),
    () => true,
  );
  const holder = { path: found?.path ?? ['releases', 0], name: `the release ${fullName(chosen)}` };
  return {
    place: { file: found?.file ?? physicalPath(chosen.file), index: found?.index, holder },
    typed: second ? undefined : found?.typed,
  };
}

const keyOf = ({ file, index, holder }: Omit<Wire, 'path' | 'entry'>): unknown => [file, index, holder?.path];

const spellingsOf = (each: StateRelease): unknown[] => [
  each.name,
  fullName(each),
  `${contextOf(each.release)}/${each.namespace ?? ''}/${each.name}`,
];

/** For a selected release, those of every helmfile and environment. For a named one, those beside it. */
export async function twinsOf(job: Job, { source, chosen, all }: HelmfileRelease): Promise<Twin[]> {
  const { run, target } = job;
  const own = { root: physicalPath(source.file.path), environment: source.environment ?? 'default' };
  const repository = repositoryOf(job);
  const applied = target.selected ? await appliedIn(repository.root, repository) : [own];
  const { place, typed } = asTyped(job, chosen);
  const isOfSameLines = (other: StateRelease, environment: string): boolean =>
    other.name === filledFor(String(typed?.name), {}, environment) &&
    isDeepStrictEqual(keyOf(asTyped(job, other, environment).place), keyOf(place));
  async function twinsIn({ root, environment }: typeof own): Promise<Twin[]> {
    const isOwn = root === own.root && environment === own.environment;
    const built = { file: { path: root }, environment };
    const releases = isOwn ? all : await releasesOf(built, run).catch(answeredWith([]));
    const has = ({ source: other, selected }: Target, twin: StateRelease): boolean =>
      physicalPath(other.paths[0]?.path ?? '') === root &&
      spellingsOf(twin).includes(other.name) &&
      ((other.environment ?? 'default') === environment ||
        (selected?.clusters.includes(environment) ?? true));
    return releases
      .filter((each) => each !== chosen && isInstalled(each) && isOfSameLines(each, environment))
      .map((each) => ({
        name: `${fullName(each)} of ${showPath(root)} in the environment ${environment}`,
        environment,
        target: [target, ...run.spec.targets].find((other) => has(other, each) && run.selects(other)),
      }));
  }
  const mayShare = ({ root, parts = [] }: typeof own & { parts?: string[] }): boolean =>
    root === own.root ||
    ([root, ...parts, ...(readTyped(root, repository)?.bases ?? [])].includes(place.file) &&
      !run.ignores(root));
  return (await allOrFail(applied.filter(mayShare).map(twinsIn))).flat();
}
