import type { Field } from '../../fields/field.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath, getAt, isData, type Data, type Path } from '../../kube/path.js';
import { copiedPaths, pathsNear, relativePaths, scopesOf, valuesPaths } from './mentions.js';

/** Keys under which a chart takes a piece of a pod spec whole, so that no template names its fields. */
export const POD_PASSTHROUGH =
  /\.(?:pod|\w*pod_?(?:spec|template|options|config|overrides?|settings)\w*|\w*scheduling|\w*placement|(?:extra|additional)\w*spec|spec)\b/i;

/** A map that has one of these describes a pod. */
export const POD_KEY =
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
    const isEmpty = Object.keys(getAt(values, path, depth + 1) ?? {}).length === 0;
    return (
      STRING_MAP.test(String(step)) || (isEmpty && [LIST_KEY, NAME_KEY].some((key) => key.test(String(step))))
    );
  });

const MAX_GUESSES = 400;

export function childrenOf(value: unknown, path: Path): Path[] {
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(isData(value) ? value : {});
  return keys.filter((key) => typeof getAt(value, [key]) === 'object').map((key) => [...path, key]);
}

export const isOpaque = (path: Path): boolean =>
  OPAQUE_KEY.test(String(path.at(-1) ?? '')) && !POD_PASSTHROUGH.test(`.${path.at(-1)}`);

const isPodLike = (value: unknown): boolean =>
  isData(value) && Object.keys(value).some((key) => POD_KEY.test(key));

/** Whether a path lies in a map that describes a pod, or under a key that takes part of a pod spec. */
export const isInPodMap = (values: Data, path: Path): boolean =>
  isPodLike(getAt(values, path.slice(0, -1))) ||
  (POD_PASSTHROUGH.test(`.${path.at(-2)}`) &&
    (isData(getAt(values, path.slice(0, -1))) || isPodLike(getAt(values, path.slice(0, -2)))));

function podLikeMaps(values: Data, path: Path, skip: readonly unknown[]): Path[] {
  const children = childrenOf(getAt(values, path), path).filter((child) => !skip.includes(child[0]));
  // A map's own name proves little: a pod may well be called `configServer`. What it holds is weighed too.
  const open = children.filter(
    (child) => !isOpaque(child) || getAt(values, [...child, 'image']) !== undefined,
  );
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
  isName: (key: unknown) => boolean,
  subcharts: readonly unknown[],
): Record<'likely' | 'possible', Path[]> {
  const relative = relativePaths(text);
  const isHolder = (key: unknown): boolean => POD_PASSTHROUGH.test(`.${key}`);
  const tails = relative
    .filter((chain) => isName(chain.at(-1)))
    .flatMap((chain) => [chain.slice(-1), chain.slice(-2), chain]);
  const holders = relative
    .filter((chain) => isHolder(chain.at(-1)))
    .map((chain) => [...chain.slice(-1), field.name]);
  const suffixes = uniquePaths([[field.name], ...tails, ...holders]);

  const { entered, ranged } = scopesOf(text);
  const collections = new Set(ranged.map(formatPath));
  const items = [
    ...ranged,
    ...entered.filter((path) =>
      childrenOf(getAt(values, path), path).some(
        (child) => getAt(values, [...child, 'enabled']) !== undefined,
      ),
    ),
  ]
    .filter((path) => !/annotations|labels|env$|volume|ports$/i.test(String(path.at(-1))))
    .flatMap((path) => childrenOf(getAt(values, path), path));
  const isOwn = (path: Path): boolean => !subcharts.includes(path[0]) && !collections.has(formatPath(path));
  const below = (scopes: Path[]): Path[] =>
    suffixes.flatMap((suffix) =>
      uniquePaths(scopes)
        .filter(isOwn)
        .map((scope) => [...scope, ...suffix]),
    );
  const likely = [
    ...pathsNear(text, field.name).filter(
      (path) => field !== TOLERATIONS || Array.isArray(getAt(values, path) ?? []),
    ),
    ...valuesPaths(text)
      .filter((path) => isHolder(path.at(-1)))
      .map((path) => [...path, field.name]),
    ...below([...items, ...podLikeMaps(values, [], subcharts), []]),
  ];
  const possible = below(
    entered.filter((path) => !isName(path.at(-1)) && !isOpaque(path) && isData(getAt(values, path) ?? {})),
  );
  const fits = (path: Path): boolean => !isMisshapen(values, path);
  return {
    likely: uniquePaths(likely).filter(fits).slice(0, MAX_GUESSES),
    possible: uniquePaths(possible).filter(fits).slice(0, MAX_GUESSES),
  };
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
  const elsewhere =
    field.length > 0 ? copied.filter((path) => !isOpaque(path) && !POD_KEY.test(String(path.at(-1)))) : [];
  return uniquePaths([...underParents, ...elsewhere.map((path) => [...path, ...field.slice(-1)])]);
}
