import { dirname, resolve } from 'node:path';
import { readValuesFile } from '../../charts/release.js';
import { unreadValues } from '../../charts/unread-values.js';
import { loadValues, scalarPathsOf, type Unknowns, type ValuesText } from '../../charts/values.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting, InputError } from '../../diagnostics/failure.js';
import { Files } from '../../io/files.js';
import { offlineFailure } from '../../io/offline.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { notFound } from '../../io/read.js';
import { listAt, type Path, textAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import { isOurFolder } from '../../repo/generated.js';
import type { Job } from '../../repo/job.js';
import { fullName } from '../../repo/objects.js';
import type { Tree } from '../../repo/tree.js';
import { type HelmfileRelease, isInstalled } from './release.js';
import { buildState, emptyFiles, type StateRelease } from './state.js';
import { contextOf, isGlob, matchesOf } from './typed.js';

const isRemote = (entry: string): boolean => /::|:\/\//.test(entry);

const pathOf = ({ release, file }: StateRelease, entry: string): string =>
  physicalPath(resolve(dirname(file), (textAt(release, 'valuesPathPrefix') ?? '') + entry));

/** The local files that a release lists. */
export const filesOf = (owner: StateRelease, key: 'values' | 'secrets'): string[] =>
  listAt(owner.release, key).flatMap((entry) =>
    typeof entry === 'string' && !isRemote(entry) ? pathOf(owner, entry) : [],
  );

/** Has helmfile render each entry of `values`. Where no file is there, or matches a glob, an empty one keeps its place. */
async function embedded({ source, chosen, all }: HelmfileRelease, context: Context): Promise<unknown[]> {
  const absent = all
    .flatMap((each) => [...filesOf(each, 'values'), ...filesOf(each, 'secrets')])
    .filter((path) =>
      isGlob(path, context.files) ? matchesOf(path, new Files()).length === 0 : !context.files.kindOf(path),
    )
    .map((path) => path.replace(/\*+|\?/g, '_').replace(/\[(.)[^\]]*\]/g, '$1'));
  const flags = ['--embed-values', `--selector=name=${chosen.name}`];
  const releases = await buildState(source, context, { flags, standIns: emptyFiles(absent), through: all });
  const keyOf = (each: StateRelease): string =>
    JSON.stringify([each.file, fullName(each), contextOf(each.release), isInstalled(each)]);
  return listAt(releases.find((each) => keyOf(each) === keyOf(chosen))?.release, 'values');
}

/** SOPS leaves the keys of a file in the clear. Undefined where it has a list, or is encrypted as a whole. */
function clearKeysOf(file: ValuesText): Path[] | undefined {
  const { sops, ...values } = collecting([], () => loadValues([file])) ?? {};
  return !sops || 'data' in values ? undefined : scalarPathsOf(values);
}

interface HelmfileValues {
  /** A plain file, which can be edited, has `file`. */
  values: ValuesText[];
  /** They outrank all of `values`. */
  secrets: ValuesText[];
  findings: Diagnostic[];
  unknowns: Unknowns[];
}

export async function readHelmfileValues(
  helmfile: HelmfileRelease,
  tree: Tree,
  { target }: Job,
): Promise<HelmfileValues> {
  const { context } = tree;
  const { source, chosen } = helmfile;
  const { at } = source.file;
  const findings: Diagnostic[] = [];
  const unknowns: Unknowns[] = [];
  const unread = (cause: string, paths?: Path[]): ValuesText[] => {
    const finding = unreadValues(cause, at);
    findings.push(finding);
    if (paths) unknowns.push({ finding, values: paths.map((path) => ({ path })) });
    return [];
  };
  const plain = (path: string): ValuesText => readValuesFile({ path }, tree);
  const entries = listAt(chosen.release, 'values');
  const needsHelmfile = (entry: unknown): boolean =>
    typeof entry === 'string' && (entry.endsWith('.gotmpl') || isRemote(entry));
  const remote = entries.find((entry) => typeof entry === 'string' && isRemote(entry));
  if (remote && context.offline) throw offlineFailure(String(remote), 'keep a copy in the repository', at);
  const handler = textAt(chosen.release, 'missingFileHandler') ?? textAt(chosen.state, 'missingFileHandler');

  // helmfile prints one text for each file that a glob matches.
  const expanded = entries.flatMap((entry): { entry: unknown; path?: string }[] => {
    const path = typeof entry === 'string' && !isRemote(entry) ? pathOf(chosen, entry) : undefined;
    if (!path || !isGlob(path, context.files)) return [{ entry, path }];
    const matches = matchesOf(path, context.files).map((each) => ({ entry: each, path: physicalPath(each) }));
    return matches.length > 0 ? matches : [{ entry: {} }];
  });
  const rendered = expanded.some(({ entry }) => needsHelmfile(entry))
    ? await context.once(['embedded', source, chosen.file], () => embedded(helmfile, context))
    : [];
  const values = expanded.flatMap(({ entry, path }, index): ValuesText[] => {
    if (typeof entry !== 'string') return [{ name: 'the inline values', text: JSON.stringify(entry ?? {}) }];
    const templated = [{ name: entry, text: JSON.stringify(rendered[index] ?? {}) }];
    if (!path) return templated;
    if (context.files.kindOf(path)) {
      tree.note(path);
      return needsHelmfile(entry) ? templated : [plain(path)];
    }
    if (isOurFolder(dirname(path), context)) return [{ name: showPath(path), text: '', file: path }];
    if (handler && handler !== 'Error') return [];
    if (target.helm.stubs) return unread(`the values file ${showPath(path)} is absent`);
    const fix =
      "check the release's values. If it is a secret, give placeholders for its values in helm.stubs";
    throw new InputError(notFound({ path, at }, fix));
  });

  const secrets = filesOf(chosen, 'secrets').flatMap((path) => {
    if (context.files.kindOf(path) !== 'file') return unread(`the secrets file ${showPath(path)} is absent`);
    const given = plain(path);
    return /\bENC\[|ref\+\w+:/.test(given.text)
      ? unread(`the secrets file ${given.name} is encrypted`, clearKeysOf(given))
      : [given];
  });
  return { values, secrets, findings, unknowns };
}
