import type { Field } from '../../fields/field.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import {
  type Data,
  dataAt,
  expand,
  formatPath,
  getAt,
  isData,
  type Path,
  startsWith,
} from '../../kube/path.js';
import {
  copiedPaths,
  endsInName,
  mergedPaths,
  pathsNear,
  relativePaths,
  scopesOf,
  valuesPaths,
} from './mentions.js';
import { readsOf } from './uses.js';

/** Keys under which a chart takes a piece of a pod spec whole, so that no template names its fields. */
export const POD_PASSTHROUGH =
  /\.(?:pod|\w*pod_?(?:spec|template|options|config|overrides?|settings)\w*|\w*scheduling|\w*placement|(?:extra|additional)\w*spec|spec)\b/i;

/** A map that has one of these describes a pod. */
const POD_KEY =
  /^(?:image|containers|replicas|replicaCount|resources|nodeSelector|tolerations|affinity|schedule|command|podAnnotations|priorityClassName)$/;

/** Maps that are copied into a manifest as they are, where a stray key would only do harm. */
const OPAQUE_KEY =
  /annotations|labels|resources|env$|env[A-Z]|securityContext|probe|affinity|selector|strategy|image|ports?$|service|ingress|persistence|volume|secret|config(?!\w*pod)|^containers$|tls|rbac|monitor|autoscal|disruption|^pdb$/i;

/** Maps of strings, in which a list can only fail. */
const STRING_MAP = /(?:annotations|labels|selector)$/i;

/** What Kubernetes takes as a list, though a chart may leave it out of its values, or write it `{}`. */
const LIST_KEY =
  /(?:containers|sidecars|volumes|mounts|ports|args|command|env|envs|envFrom|envVars|secrets|aliases|constraints|gates|claims|claimTemplates|rules|hosts|objects|manifests)$/i;

/** Strings, which a chart often leaves null. */
const NAME_KEY = /(?:name|namespace)(?:Override)?$/i;

/** Whether a guess would put the field inside a map of strings, or a map where the chart takes something else. */
export const isMisshapen = (values: Data, path: Path): boolean =>
  path.slice(0, -1).some((step, depth) => {
    const key = String(step);
    const isEmpty = Object.keys(getAt(values, path, depth + 1) ?? {}).length === 0;
    return STRING_MAP.test(key) || (isEmpty && (LIST_KEY.test(key) || NAME_KEY.test(key)));
  });

const MAX_GUESSES = 400;
const MAX_OVERLAY_DEPTH = 3;

function childrenOf(values: Data, path: Path): Path[] {
  const value = getAt(values, path);
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(dataAt(value));
  return keys.filter((key) => typeof getAt(value, [key]) === 'object').map((key) => [...path, key]);
}

const endsInHolder = (path: Path): boolean => POD_PASSTHROUGH.test(`.${path.at(-1)}`);

const isOpaque = (path: Path): boolean => OPAQUE_KEY.test(String(path.at(-1) ?? '')) && !endsInHolder(path);

/** Whether a map that a template copies or merges whole may be a part of a pod spec, other than one of its fields. */
const mayHoldFields = (path: Path): boolean => !isOpaque(path) && !POD_KEY.test(String(path.at(-1)));

const isPodLike = (value: unknown): boolean =>
  isData(value) && Object.keys(value).some((key) => POD_KEY.test(key));

/** Whether a path lies in a map that describes a pod, or under a key that takes part of a pod spec. */
export const isInPodMap = (values: Data, path: Path): boolean =>
  isPodLike(getAt(values, path.slice(0, -1))) ||
  (endsInHolder(path.slice(0, -1)) &&
    (isData(getAt(values, path.slice(0, -1))) || isPodLike(getAt(values, path.slice(0, -2)))));

function podLikeMaps(values: Data, path: Path, skip: readonly unknown[]): Path[] {
  // A map's own name proves little: a pod may well be called `configServer`. What it holds is weighed too.
  const open = childrenOf(values, path)
    .filter((child) => !skip.includes(child[0]))
    .filter((child) => !isOpaque(child) || getAt(values, [...child, 'image']) !== undefined);
  return [
    ...(isPodLike(getAt(values, path)) ? [path] : []),
    ...open.flatMap((child) => podLikeMaps(values, child, skip)),
  ];
}

export const uniquePaths = (paths: readonly Path[]): Path[] => [
  ...new Map(paths.map((path) => [formatPath(path), path])).values(),
];

/**
 * Paths that nothing spells out: each place where one chart's values seem to describe a pod, with each way
 * in which its templates reach for the field from a variable. Likeliest first.
 */
export function guessPaths(
  text: string,
  values: Data,
  field: Field,
  subcharts: readonly unknown[],
): Record<'likely' | 'possible', Path[]> {
  const relative = relativePaths(text);
  const tails = relative
    .filter((chain) => endsInName(chain, field))
    .flatMap((chain) => [chain.slice(-1), chain.slice(-2), chain]);
  const holders = relative.filter(endsInHolder).map((chain) => [...chain.slice(-1), field.name]);
  const suffixes = uniquePaths([[field.name], ...tails, ...holders]);

  const { entered, ranged } = scopesOf(text);
  const collections = new Set(ranged.map(formatPath));
  const hasSwitchedParts = (path: Path): boolean =>
    childrenOf(values, path).some((child) => getAt(values, [...child, 'enabled']) !== undefined);
  const items = [...ranged, ...entered.filter(hasSwitchedParts)]
    .filter((path) => !/annotations|labels|env$|volume|ports$/i.test(String(path.at(-1))))
    .flatMap((path) => childrenOf(values, path));
  const isOwn = (path: Path): boolean => !subcharts.includes(path[0]) && !collections.has(formatPath(path));
  const below = (scopes: Path[]): Path[] => {
    const own = uniquePaths(scopes).filter(isOwn);
    return suffixes.flatMap((suffix) => own.map((scope) => [...scope, ...suffix]));
  };
  const likely = [
    ...pathsNear(text, field.name).filter(
      (path) => field !== TOLERATIONS || Array.isArray(getAt(values, path) ?? []),
    ),
    ...valuesPaths(text)
      .filter(endsInHolder)
      .map((path) => [...path, field.name]),
    ...below([...items, ...podLikeMaps(values, [], subcharts), []]),
  ];
  const maps = entered.filter((path) => !isOpaque(path) && isData(getAt(values, path) ?? {}));
  const possible = below(maps.filter((path) => !endsInName(path, field)));
  const fitting = (paths: Path[]): Path[] =>
    uniquePaths(paths)
      .filter((path) => !isMisshapen(values, path))
      .slice(0, MAX_GUESSES);
  return { likely: fitting(likely), possible: fitting(possible) };
}

/**
 * For a field at `spec.affinity.tolerations`, and a template that copies `.Values.db.placement` under
 * `affinity:`, this is `db.placement.tolerations`. A map that is copied elsewhere may be part of a pod spec.
 */
export function pathsThroughCopies(template: string, field: Path): Path[] {
  const copied = copiedPaths(template);
  const keys = new Set(copied.map(formatPath));
  const underParents = field.slice(0, -1).flatMap((key, depth) =>
    pathsNear(template, String(key))
      .filter((path) => keys.has(formatPath(path)) && (!isOpaque(path) || path.at(-1) === key))
      .map((path) => [...path, ...field.slice(depth + 1)]),
  );
  const elsewhere = field.length > 0 ? copied.filter(mayHoldFields) : [];
  return uniquePaths([...underParents, ...elsewhere.map((path) => [...path, ...field.slice(-1)])]);
}

/** The maps at or below a path that have one of these names. */
function mapsNamed(values: Data, path: Path, names: readonly string[], depth = 0): Path[] {
  if (isOpaque(path) || depth > MAX_OVERLAY_DEPTH) return [];
  if (names.includes(String(path.at(-1)))) return [path];
  return childrenOf(values, path).flatMap((child) => mapsNamed(values, child, names, depth + 1));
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
    (path) => path.length > 0 && mayHoldFields(path),
  );
  const mentioned = uniquePaths(valuesPaths(template));
  // A helper may merge any map below those that the template hands it, so only the nearest are tried at each level.
  const tailsIn = (overlay: Path): Path[] => {
    const known = tailWithin(overlay, kind, field);
    if (known) return [known];
    const isNear = mentioned.some((path) => startsWith(overlay, path) && overlay.length <= path.length + 1);
    return isNear ? everyTail : [];
  };
  return uniquePaths([
    ...whole.flatMap((map) => everyTail.map((tail) => [...map, ...tail])),
    ...mentioned
      .flatMap((path) => mapsNamed(values, path, mergedKeys))
      .flatMap((overlay) => tailsIn(overlay).map((tail) => [...overlay, ...tail])),
  ]);
}
