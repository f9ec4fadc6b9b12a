import type { Field } from '../../fields/field.js';
import type { Path, Pattern } from '../../kube/path.js';

// What a chart's templates say of its values, read by pattern. It only has to find candidates: helm decides.

const VALUES_CHAIN = /\.Values((?:\.\w+)+)/g;
const INDEXED = /\b(?:index|get|hasKey)\s+\(?[$\w.]*\.Values((?:\.\w+)*)\)?((?:\s+"[^"]+")+)\)?((?:\.\w+)*)/g;
const DUG = /\bdig((?:\s+"[^"]+")+)\s+(?:\([^()]*\)|\S+)\s+\(?[$\w.]*\.Values((?:\.\w+)*)/g;
const ACTION = /\{\{[\s\S]*?\}\}/g;
export const PRINTS = /\bto(?:Yaml|Json)\b/;

export const actionsOf = (text: string): string[] => text.match(ACTION) ?? [];

/** Whether the last key of a path is one that charts call the field by. */
export const endsInName = (path: Pattern, { probing }: Field): boolean =>
  probing.names.test(String(path.at(-1) ?? ''));

const fields = (chain = ''): string[] => chain.split('.').filter((key) => key !== '' && key !== 'AsMap');
const quoted = (words = ''): string[] => [...words.matchAll(/"([^"]+)"/g)].map(([, word]) => word ?? '');

/** Every values path that a piece of template spells out in full. */
export function valuesPaths(text: string): Path[] {
  // `((.Values.a).b)` is the nil-safe spelling of `.Values.a.b`.
  const flat = text.replaceAll(').', '.');
  return [
    ...[...flat.matchAll(VALUES_CHAIN)].map(([, chain]) => fields(chain)),
    ...[...text.matchAll(INDEXED)].map(([, head, keys, tail]) => [
      ...fields(head),
      ...quoted(keys),
      ...fields(tail),
    ]),
    ...[...text.matchAll(DUG)].map(([, keys, head]) => [...fields(head), ...quoted(keys)]),
  ];
}

/** Chains of fields on a variable or on the dot, such as `$worker.pod.tolerations`, without that root. */
export const relativePaths = (text: string): string[][] =>
  [...text.replaceAll(').', '.').matchAll(/(?:\$\w+|(?<=[\s({-]))((?:\.\w+)+)/g)]
    .map(([, chain]) => fields(chain))
    .filter((chain) => !chain.includes('Values'));

/** The maps that become the dot, a variable or a helper's argument, and the maps and lists whose items do. */
export function scopesOf(text: string): Record<'entered' | 'ranged', Path[]> {
  const actions = actionsOf(text);
  const pathsIn = (kind: RegExp): Path[] =>
    actions.filter((action) => kind.test(action)).flatMap(valuesPaths);
  return { entered: pathsIn(/\b(?:with|include|template)\b|\$\w+\s*:?=/), ranged: pathsIn(/\brange\b/) };
}

/** The values paths used around each line that renders a key, whatever they are called. */
export function pathsNear(text: string, key: string): Path[] {
  const lines = text.split('\n');
  const isKey = new RegExp(`(?:^|\\s|\\}\\})${key.replace(/\W/g, '.')}:`);
  return lines.flatMap((line, index) =>
    isKey.test(line) ? valuesPaths(lines.slice(Math.max(0, index - 1), index + 4).join('\n')) : [],
  );
}

/** The values paths that are printed whole, directly or as the dot of a `with`. */
export function copiedPaths(text: string): Path[] {
  const actions = actionsOf(text);
  const prints = (action = ''): boolean => PRINTS.test(action);
  return actions
    .filter((action, index) => prints(action) || (/\bwith\b/.test(action) && prints(actions[index + 1])))
    .flatMap(valuesPaths);
}

/** The paths that are merged over something, and the last keys of those that only a variable or the dot names. */
export function mergedPaths(text: string): { paths: Path[]; keys: string[] } {
  const merging = actionsOf(text).filter((action) =>
    /(?<![.$\w"])(?:merge|mustMerge)(?:Overwrite)?\s/.test(action),
  );
  return {
    paths: merging.flatMap(valuesPaths),
    keys: merging.flatMap(relativePaths).flatMap((chain) => chain.slice(-1)),
  };
}

/** Whether the templates treat a path as a string: by `tpl`, or by printing it with no `toYaml`. */
export function isUsedAsString(text: string, path: Path): boolean {
  if (!path.every((key) => /^\w+$/.test(String(key)))) return false;
  const chain = `\\$?\\.Values\\.${path.join('\\.')}\\b`;
  const asString = new RegExp(`\\btpl\\s+${chain}|\\{\\{-?\\s*${chain}\\s*\\|\\s*(?:n?indent|trim)`);
  return asString.test(text) && !new RegExp(`toYaml\\s+${chain}|${chain}\\s*\\|\\s*toYaml`).test(text);
}

/** The templates that match a pattern, themselves or through the helpers that they include. */
export function templatesReaching(templates: ReadonlyMap<string, string>, pattern: RegExp): string[] {
  const includes = (text: string): string[] =>
    [...text.matchAll(/\b(?:include|template)\s+"([^"]+)"/g)].map(([, name]) => name ?? '');
  // A helper whose name is computed could be any. `print $.Template.BasePath` is only the checksum idiom.
  const reaches = (text: string): boolean =>
    pattern.test(text) || /\binclude\s+(?!"|\(\s*print[^)]*Template\.BasePath)[$(.]/.test(text);
  const helpers = [...templates.values()]
    .flatMap((text) => text.split(/(?=\bdefine\s+")/).slice(1))
    .map((body) => ({
      name: quoted(body.slice(0, 300))[0] ?? '',
      direct: reaches(body),
      uses: includes(body),
    }));
  const found = new Set<string>();
  for (let before = -1; found.size > before;) {
    before = found.size;
    for (const { name, direct, uses } of helpers)
      if (direct || uses.some((each) => found.has(each))) found.add(name);
  }
  return [...templates]
    .filter(([, text]) => reaches(text) || includes(text).some((name) => found.has(name)))
    .map(([name]) => name);
}
