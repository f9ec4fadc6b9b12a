import type { PodRow } from './kinds.js';
import { type Data, dataAt, EVERY, formatPath, getAt, isData, listAt, type Pattern, textAt } from './path.js';
import { saysOff } from './pod-places.js';
import { isLabels, isTolerationList } from './toleration.js';
import { type Identity, identityOf } from './workload.js';

// What an object shows of pods by itself, with no row and no schema to go by.

/** A place that may take a pod's tolerations. */
export interface Sign {
  shows: 'a tolerations list' | 'a pod spec';
  pod: PodRow;
  /** What stands around it leaves no doubt that it does. */
  isSure: boolean;
}

/** Keys under which a pod is described, to be matched or compared, and not made. */
const PATTERN_KEY =
  /^(?:(?:any)?patterns?|match(?:es)?|exclude|(?:pre)?conditions?|assert(?:ions?)?|expect(?:ed|ations?)?|validat(?:e|ions?)|allow(?:ed)?|den(?:y|ied)|forbid(?:den)?|objectDefinition)$/i;
const JUDGING_KIND =
  /(?:polic(?:y|ies)|constraint|rule|check|test|assert(?:ion)?|exception|baseline)s?$|^(?:polic(?:y|ies)|constraints?)\./i;

export const isInPattern = (path: Pattern): boolean =>
  path.some((step) => typeof step === 'string' && PATTERN_KEY.test(step));

/** Whether a part of an object only describes pods. A policy may have a list for pods of its own, but no whole pod. */
function isDescription(part: unknown, path: Pattern, { group, kind }: Identity): boolean {
  if (!isData(part) || path.length === 0) return false;
  const isObject = typeof part.kind === 'string' && 'spec' in part;
  const isTemplate = /template$/i.test(String(path.at(-1)));
  const isJudging = JUDGING_KIND.test(kind) || JUDGING_KIND.test(group);
  if (isJudging && (isObject || (path.length > 1 && 'containers' in part))) return true;
  const isNamed = ['name', 'generateName'].some((key) => textAt(part, 'metadata', key));
  return isInPattern(path) || (isObject && !isTemplate && !isNamed);
}

/** Visits each value that the object's author set, but for parts that are switched off or only describe pods. */
function visit(object: Data, see: (value: unknown, path: Pattern) => void): void {
  const identity = identityOf(object);
  function enter(value: unknown, path: Pattern): void {
    if (saysOff(value) || isDescription(value, path, identity)) return;
    see(value, path);
    if (Array.isArray(value)) for (const item of value) enter(item, [...path, EVERY]);
    if (!isData(value)) return;
    for (const [key, child] of Object.entries(value))
      if (path.length > 0 || (key !== 'status' && key !== 'metadata')) enter(child, [...path, key]);
  }
  enter(object, []);
}

/** In a policy, a name is a pattern such as `*`. */
const isContainer = (item: unknown): boolean => /^[a-z0-9][a-z0-9-]*$/.test(textAt(item, 'name') ?? '');

function signAt(part: Data, path: Pattern): Sign | undefined {
  const containers = listAt(part, 'containers');
  const hasContainers = containers.length > 0 && containers.every(isContainer);
  const hasList = isTolerationList(part.tolerations);
  // Elsewhere, `containers` is often a list of sidecars or overrides, in a part that takes no tolerations.
  const isPodSpec = hasContainers && path.length > 1 && /^(?:pod)?spec$/i.test(String(path.at(-1)));
  if (!hasList && !isPodSpec && !(hasContainers && containers.some((each) => textAt(each, 'image'))))
    return undefined;
  const at = (key: string): string => formatPath([...path, key]);
  const pod: PodRow = { tolerations: at('tolerations'), ...(path.length > 0 && { when: formatPath(path) }) };
  const { nodeSelector, affinity } = part;
  if (isPodSpec || isLabels(nodeSelector)) pod.nodeSelector = at('nodeSelector');
  if (isPodSpec || getAt(affinity, ['nodeAffinity'])) pod.affinity = at('affinity');
  if (/daemon.?set/i.test(formatPath(path))) pod.daemon = true;
  const isPlaced = hasContainers || ['nodeSelector', 'affinity', 'nodeAffinity'].some((key) => key in part);
  const shows = hasList ? 'a tolerations list' : 'a pod spec';
  return { shows, pod, isSure: isPodSpec || (hasList && isPlaced) };
}

export function signsIn(object: Data): Sign[] {
  const signs: Sign[] = [];
  visit(object, (value, path) => {
    const sign = isData(value) && signAt(value, path);
    if (sign) signs.push(sign);
  });
  return signs;
}

const CONTAINERS = /(?:^|[\s{,"'])containers["']?:\s*[-[{#]/;
const IMAGE = /\bimage["']?:/;
const POD_KIND = /\bkind["']?: *["']?Pod\b/;

/** A list of tolerations or a selector that is not empty, in YAML, in JSON or in a runner's TOML. */
const PLACEMENT =
  /^[ \t]*(?:- )?tolerations:[ \t]*(?:\n\s*-|\[)\s*\{?\s*["']?(?:key|operator|effect)\b|^[ \t]*nodeSelector:[ \t]*(?:\n[ \t]+|\{\s*)["']?[\w./-]+["']?: *["'\w]|"tolerations":\s*\[\s*\{\s*"(?:key|operator|effect)"|^\s*\[[\w.]*node_(?:tolerations|selector)\]/m;

const holdsPod = (text: string): boolean =>
  PLACEMENT.test(text) ||
  (CONTAINERS.test(text) && IMAGE.test(text)) ||
  (POD_KIND.test(text) && /\bspec["']?:/.test(text));

/** The strings that hold a pod spec or its placement, as YAML, as JSON or as a template of either, by their paths. */
export function podTextsIn(object: Data): Map<string, string> {
  const texts = new Map<string, string>();
  visit(object, (value, path) => {
    if (typeof value === 'string' && holdsPod(value)) texts.set(formatPath(path), value);
  });
  return texts;
}

/** Each mapping with containers or placement, at any depth. */
export function podSpecsIn(value: unknown): Data[] {
  const { containers, tolerations, nodeSelector } = dataAt(value);
  if (Array.isArray(containers) || Array.isArray(tolerations) || isData(nodeSelector)) return [value as Data];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(podSpecsIn) : [];
}
