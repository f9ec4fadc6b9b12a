import { dirname, join } from 'node:path';
import ignore from 'ignore';
import { ancestorsOf, isWithin, posixRelative, showPath } from '../../io/paths.js';
import { textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { Context } from '../../repo/context.js';
import { isOurFolder } from '../../repo/generated.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import type { Resource } from '../../repo/objects.js';

/** Whether a path is a folder with no kustomization, for which Flux makes one. */
export const isLooseFolder = (path: string, context: Context): boolean =>
  context.files.kindOf(path) === 'folder' &&
  !kustomizationIn(path, context.files) &&
  !isOurFolder(path, context);

/** Whether a path is left out. Unlike in Git, the last rule that matches it decides, whatever holds for its folder. */
type Rules = (path: string) => boolean | undefined;

function rulesOf(text: string): Rules {
  const rules = text.split(/\r?\n/).map((line) => ({
    excludes: !line.startsWith('!'),
    pattern: ignore({ ignorecase: false }).add(line.replace(/^!/, '')),
  }));
  return (path) => rules.findLast(({ pattern }) => pattern.ignores(path))?.excludes;
}

/** Returns what keeps a path out of the artifact that Flux makes of a repository, if anything does. */
export function ignoredBy(
  root: string,
  context: Context,
  source?: Resource,
): (path: string) => string | undefined {
  const rulesIn = (folder: string): Rules | null =>
    context.once(['sourceignore', folder], () => {
      const path = join(folder, '.sourceignore');
      return context.files.kindOf(path) === 'file' ? rulesOf(context.files.read({ path })) : null;
    });
  const hasRulesAbove = (path: string): boolean =>
    rulesIn(path) !== null || (path.length > root.length && hasRulesAbove(dirname(path)));
  const ownRules = textAt(source?.object, 'spec', 'ignore');
  const own = rulesOf(ownRules ?? '');
  return (path) => {
    if (path === root || !isWithin(path, root)) return undefined;
    if (!ownRules && !hasRulesAbove(path)) return undefined;
    if (isLooseFolder(path, context)) return undefined;
    // A folder is there when its kustomization is.
    const isFile = context.files.kindOf(path) === 'file' || path.endsWith('.yaml');
    const file = isFile ? path : join(path, 'kustomization.yaml');
    // The source's own rules have the last word, and then those nearest to the file.
    const scopes = ancestorsOf(dirname(file))
      .filter((folder) => isWithin(folder, root))
      .map((folder) => ({ folder, rules: rulesIn(folder), name: showPath(join(folder, '.sourceignore')) }));
    if (source) scopes.unshift({ folder: root, rules: own, name: `spec.ignore of ${describe(source)}` });
    for (const { folder, rules, name } of scopes) {
      const isIgnored = rules?.(posixRelative(folder, file));
      if (isIgnored !== undefined) return isIgnored ? name : undefined;
    }
    return undefined;
  };
}
