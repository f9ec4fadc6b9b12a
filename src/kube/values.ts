import { formatPath, getAt, withAt, type Data, type Path } from './path.js';

/** How a chart wants a list spelled in its values: as data, as a string, or as a list of strings. */
export type Spelling = 'list' | 'yaml' | 'json' | 'taints' | 'taint-list';

/** One Helm value to set. */
export interface Assignment {
  path: Path;
  value: unknown;
}

/** The way to the first list that a path enters, if it enters one. */
export function listAround(path: Path): Path | undefined {
  const index = path.findIndex((step) => typeof step === 'number');
  return index === -1 ? undefined : path.slice(0, index);
}

export const isInList = (path: Path): boolean => listAround(path) !== undefined;

/** Helm replaces a list whole, so a value inside one is set by repeating the list. */
export function withWholeLists(assignments: readonly Assignment[], values: () => Data): Assignment[] {
  const lists = new Map<string, Assignment>();
  const plain = assignments.filter(({ path, value }) => {
    const list = listAround(path);
    if (!list) return true;
    const before = lists.get(formatPath(list))?.value ?? getAt(values(), list);
    lists.set(formatPath(list), { path: list, value: withAt(before, path.slice(list.length), value) });
    return false;
  });
  return [...plain, ...lists.values()];
}

export const valuesOf = (assignments: readonly Assignment[]): Data =>
  assignments.reduce((values, { path, value }) => withAt(values, path, value) as Data, {});
