import { patternOf, type Condition, type PodRow } from './kinds.js';
import { EVERY, expand, getAt, isData, type Data, type Path } from './path.js';

/** One pod that an object describes: a row of its kind, with each `[*]` settled. */
export interface PodPlace {
  row: PodRow;
  /** Of its tolerations. */
  path: Path;
  /** Another path of the row, through the same items. */
  beside(text: string): Path;
  valueOf(text: string | undefined, ...below: string[]): unknown;
  meets(condition: Condition | true): boolean;
}

function placeAt(object: Data, row: PodRow, path: Path): PodPlace {
  const beside = (text: string): Path => {
    const pattern = patternOf(text);
    if (!pattern.includes(EVERY)) return pattern as Path;
    return pattern.map((step, index) => (step === EVERY ? (path[index] ?? 0) : step));
  };
  const valueOf: PodPlace['valueOf'] = (text, ...below) =>
    (text === undefined ? undefined : getAt(getAt(object, beside(text)), below)) ?? undefined;
  const meets: PodPlace['meets'] = (condition) => {
    if (typeof condition === 'object') return valueOf(condition.path) === condition.is;
    return condition === true || (valueOf(condition) ?? false) !== false;
  };
  return { row, path, beside, valueOf, meets };
}

/** The pods of these rows that an object describes, whether they are switched on or off. */
export function placesIn(object: Data, rows: readonly PodRow[]): PodPlace[] {
  const places: PodPlace[] = [];
  for (const row of rows) {
    if (row.version && !String(object.apiVersion).endsWith(`/${row.version}`)) continue;
    for (const path of expand(object, patternOf(row.tolerations))) {
      const place = placeAt(object, row, path);
      if (place.meets(row.when ?? true)) places.push(place);
    }
  }
  return places;
}

export const saysOff = (part: unknown): boolean =>
  isData(part) && (part.enabled === false || part.disabled === true);

/** Whether the object says that this pod is not to be made. */
export function isSwitchedOff(object: Data, { row, path, meets }: PodPlace): boolean {
  if (row.isPodSpec) return false;
  if (row.unless && meets(row.unless)) return true;
  return path.some((_, depth) => saysOff(getAt(object, path, depth)));
}
