/** The steps to one field: keys of maps and indexes of lists. */
export type Path = readonly (string | number)[];

/** The step `[*]`: every item of a list, or value of a map. */
export const EVERY = Symbol('every');
export type Pattern = readonly (string | number | typeof EVERY)[];

export type Data = Record<string, unknown>;

export const isData = (value: unknown): value is Data =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads `a.b`, `a[0]`, `a[*]` and `a["x.y"]`. Undefined when the text is not a path. */
export function parsePattern(text: string): Pattern | undefined {
  const step = /(?:^|(?<!^)\.)([^\s.[\]"'*]+)|\[(?:(\d{1,9})|(\*)|"((?:[^"\\]|\\["\\])*)"|'([^']*)')\]/y;
  const steps: Pattern[number][] = [];
  while (step.lastIndex < text.length) {
    const match = step.exec(text);
    if (!match) return undefined;
    const [, key, index, every, doubleQuoted, singleQuoted = ''] = match;
    if (every) steps.push(EVERY);
    else if (index) steps.push(Number(index));
    else steps.push(key ?? doubleQuoted?.replace(/\\(.)/g, '$1') ?? singleQuoted);
  }
  return typeof steps[0] === 'string' ? steps : undefined;
}

export const formatPath = (path: Pattern): string =>
  path
    .map((step, index) => {
      if (step === EVERY) return '[*]';
      if (typeof step === 'number') return `[${step}]`;
      if (/^[^\s.[\]"'*]+$/.test(step)) return index === 0 ? step : `.${step}`;
      return `["${step.replace(/["\\]/g, '\\$&')}"]`;
    })
    .join('');

function child(value: unknown, step: string | number): unknown {
  if (typeof step === 'number') return Array.isArray(value) ? value[step] : undefined;
  return isData(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

/** The value at a path, or at its first `depth` steps. */
export function getAt(value: unknown, path: Path, depth = path.length): unknown {
  for (let index = 0; index < depth && value !== undefined; index++)
    value = child(value, path[index] as Path[number]);
  return value;
}

/** How many steps of a path lead to something that is there and not null. */
export function depthPresent(value: unknown, path: Path): number {
  let depth = 0;
  for (const step of path) {
    value = child(value, step);
    if (value === undefined || value === null) break;
    depth++;
  }
  return depth;
}

/** A copy of `value` with `leaf` at a path. Missing parents are made as maps. */
export function withAt(value: unknown, path: Path, leaf: unknown): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return leaf;
  const next = withAt(child(value, step), rest, leaf);
  if (typeof step === 'string') return { ...(isData(value) && value), [step]: next };
  return Object.assign(Array.isArray(value) ? [...value] : [], { [step]: next });
}

/** The paths that a pattern stands for in `value`. Keys may be missing; items of lists and `[*]` may not. */
export function expand(value: unknown, pattern: Pattern): Path[] {
  const last = pattern.findLastIndex((step) => typeof step !== 'string');
  if (last === -1) return [pattern as Path];
  const step = pattern[last];
  const tail = pattern.slice(last + 1) as Path;
  return expand(value, pattern.slice(0, last)).flatMap((head) => {
    const parent = getAt(value, head);
    const steps = Array.isArray(parent) ? [...parent.keys()] : Object.keys(isData(parent) ? parent : {});
    return steps
      .filter((each) => (step === EVERY || each === step) && typeof child(parent, each) === 'object')
      .map((each) => [...head, each, ...tail]);
  });
}

export const startsWith = (path: Path, prefix: Path): boolean =>
  prefix.length <= path.length && prefix.every((step, index) => step === path[index]);

/** RFC 6901, as JSON patches spell a path. */
export const toPointer = (path: Path): string =>
  path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

export const textAt = (value: unknown, ...path: Path): string | undefined => {
  const found = getAt(value, path) ?? '';
  return found === '' || typeof found === 'object' ? undefined : String(found);
};

export const listAt = (value: unknown, ...path: Path): unknown[] => {
  const found = getAt(value, path);
  return Array.isArray(found) ? found : [];
};

export const dataAt = (value: unknown, ...path: Path): Data => {
  const found = getAt(value, path);
  return isData(found) ? found : {};
};

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export const escapeRegExp = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');

export function mapStrings(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isData(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [String(change(key)), mapStrings(each, change)]),
  );
}

/** RFC 7386. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isData(patch)) return patch;
  const merged = new Map(Object.entries(dataAt(target)));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** JSON that is the same whatever the order of keys. */
export const sortedJson = (value: unknown): string =>
  JSON.stringify(value, (_, each: unknown) =>
    isData(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each,
  );
