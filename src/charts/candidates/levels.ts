import { expand, getAt, startsWith, type Data, type Path } from '../../kube/path.js';
import { childrenOf, isOpaque, POD_KEY, uniquePaths } from './guesses.js';
import { copiedPaths, mergedPaths, valuesPaths } from './mentions.js';
import { readsOf } from './reads.js';

const MAX_OVERLAY_DEPTH = 3;

/** The maps at or below a path that have one of these names. */
function mapsNamed(values: Data, path: Path, names: readonly string[], depth = 0): Path[] {
  if (isOpaque(path) || depth > MAX_OVERLAY_DEPTH) return [];
  if (names.includes(String(path.at(-1)))) return [path];
  return childrenOf(getAt(values, path), path).flatMap((child) => mapsNamed(values, child, names, depth + 1));
}

/** The part of a field's path that lies within a map, where the map's name says what it stands for. */
function tailWithin(map: Path, kind: string, field: Path): Path | undefined {
  if (kind !== 'Pod' && map.slice(-2).some((step) => String(step).toLowerCase() === kind.toLowerCase()))
    return field;
  return /podTemplate/i.test(map.slice(-2).join('.')) ? field.slice(-2) : undefined;
}

/**
 * A map that a template copies or merges whole may stand for any level of the object, so the field may lie at any
 * tail of its path. `mergedKeys` are the keys that the chart's helpers merge.
 */
export function pathsThroughLevels(
  template: string,
  values: Data,
  mergedKeys: readonly string[],
  { kind, field }: { kind: string; field: Path },
): Path[] {
  const everyTail = field.map((_, level) => field.slice(level));
  const copies = readsOf(template).flatMap(({ path, isCopied }) => (isCopied ? expand(values, path) : []));
  const whole = [...copiedPaths(template), ...copies, ...mergedPaths(template).paths].filter(
    (path) => path.length > 0 && !isOpaque(path) && !POD_KEY.test(String(path.at(-1))),
  );
  const mentioned = uniquePaths(valuesPaths(template));
  // A helper may merge any map below those that the template hands it, so only the nearest are tried at each level.
  const tailsIn = (overlay: Path): Path[] => {
    const known = tailWithin(overlay, kind, field);
    if (known) return [known];
    return mentioned.some((path) => startsWith(overlay, path) && overlay.length <= path.length + 1)
      ? everyTail
      : [];
  };
  return uniquePaths([
    ...whole.flatMap((map) => everyTail.map((tail) => [...map, ...tail])),
    ...mentioned
      .flatMap((path) => mapsNamed(values, path, mergedKeys))
      .flatMap((overlay) => tailsIn(overlay).map((tail) => [...overlay, ...tail])),
  ]);
}
