// Argo CD may render a change, and never apply it.

import { dirname } from 'node:path';
import type { Reading } from '../../charts/resource/controller.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { FIELDS } from '../../fields/index.js';
import { isWithin, showPath } from '../../io/paths.js';
import { globMatches } from '../../kube/glob.js';
import { listAt, textAt } from '../../kube/path.js';
import { describe, type Identity } from '../../kube/workload.js';
import { graphOf } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { namedPaths } from '../../repo/job.js';
import type { Resource } from '../../repo/objects.js';
import { writtenIn } from '../../repo/written.js';
import { toolOf } from './folder.js';
import type { AppSource } from './source.js';
import { specOf } from './written.js';

/** Where an object that describes a release has its values. */
const OF_RELEASE = /^(?:values(?:Object|Content)?|valueFiles|postRenderers|patches|components)$/;
/** The fields that hold any of those, or a pod's placement. */
const AROUND = /^(?:spec|template|jobTemplate|sources?|helm|kustomize)$/;

/** Whether a JSON pointer or a jq path takes in the placement of a pod. */
function coversPlacement(path: string): boolean {
  const words: string[] = path.match(/[A-Za-z]\w*/g) ?? [];
  if (words[0] === 'metadata' || words[0] === 'status') return false;
  return (
    FIELDS.some(({ name }) => words.includes(name)) ||
    words.every((word) => AROUND.test(word) || OF_RELEASE.test(word))
  );
}

/** The first such path in some entries that say what to ignore. */
const ignoredPlacement = (entries: readonly unknown[]): string | undefined =>
  entries
    .flatMap((entry) => [...listAt(entry, 'jsonPointers'), ...listAt(entry, 'jqPathExpressions')])
    .map(String)
    .find(coversPlacement);

/** With no difference there is no sync, and with RespectIgnoreDifferences no sync changes the field. */
export function ignoredDifference(application: Resource, object: Identity): Diagnostic | undefined {
  const isMeant = (entry: unknown): boolean =>
    (['group', 'kind'] as const).every((key) => globMatches(textAt(entry, key) ?? '', object[key])) &&
    (['name', 'namespace'] as const).every((key) => {
      const typed = textAt(entry, key);
      return !typed || typed.includes('{{') || typed === (object[key] ?? typed);
    });
  const path = ignoredPlacement(listAt(specOf(application), 'ignoreDifferences').filter(isMeant));
  const cause = `${describe(application)} lists ${path} under ignoreDifferences, so ${describe(object)} may keep what it has in the cluster`;
  return path === undefined ? undefined : unread(cause, 'take that entry out', application.at);
}

/** What keeps a change to the template of a set from the Applications that exist. */
export function frozenApplications(set: Resource): Diagnostic[] {
  const path = ignoredPlacement(listAt(set.object, 'spec', 'ignoreApplicationDifferences'));
  const policy = textAt(set.object, 'spec', 'syncPolicy', 'applicationsSync');
  if (!path && policy !== 'create-only' && policy !== 'create-delete') return [];
  const setting = path ? `ignoreApplicationDifferences for ${path}` : `applicationsSync: ${policy}`;
  const cause = `${describe(set)} has ${setting}, so its Applications do not get a change to its template`;
  return [unread(cause, 'remove that setting, or update the Applications by hand', set.at)];
}

/** The file of a later source that has the same object, and so wins. `isCertain` where nothing renames or drops it. */
function replacementOf(
  source: AppSource,
  object: Identity,
): { file: string; isCertain: boolean } | undefined {
  const { tree } = source.near;
  const home = source.template.namespace;
  const later = source.siblings.filter(({ path }) => Number(path.at(-1)) > Number(source.path.at(-1)));
  for (const { typed, folder } of later) {
    for (const file of (folder && graphOf({ path: folder }, tree)?.resources) || []) {
      const resources = tree.has(file) ? writtenIn(file, tree.context).resources : [];
      const twin = resources.find(({ kind, name }) => kind === object.kind && name === object.name);
      if (!twin) continue;
      const isPlain =
        dirname(file) === folder && !typed.directory && toolOf(typed, folder, tree.files) === 'directory';
      return { file, isCertain: isPlain && (twin.namespace ?? home) === (object.namespace ?? home) };
    }
  }
  return undefined;
}

/** What the Application, or a later source of it, does to the workloads of a chart. */
export function withheldFrom(source: AppSource): Pick<Reading, 'withholds' | 'neverRuns'> {
  const { found } = source.template;
  const { tree, job } = source.near;
  const isPlaced = (file: string): boolean =>
    (job?.run.spec.targets ?? [])
      .flatMap(namedPaths)
      .some((path) => isWithin(file, tree.files.physical(path)));
  function replaced(workload: Identity): Diagnostic | undefined {
    const { file } = replacementOf(source, workload) ?? {};
    if (!file || isPlaced(file)) return undefined;
    const cause = `a later source of ${describe(found)} replaces ${describe(workload)} with that of ${showPath(file)}`;
    return unread(cause, 'give that file a component too', found.at);
  }
  return {
    withholds: (workload) => ignoredDifference(found, workload) ?? replaced(workload),
    neverRuns(workload) {
      const replacement = replacementOf(source, workload);
      return replacement !== undefined && replacement.isCertain && isPlaced(replacement.file);
    },
  };
}
