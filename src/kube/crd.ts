import type { Condition, PodRow } from './kinds.js';
import { dataAt, EVERY, formatPath, getAt, isData, listAt, textAt, type Data, type Pattern } from './path.js';
import { isInPattern } from './pod-signs.js';
import { isTolerationList } from './toleration.js';

/** What the schema of one version of a custom kind says of its pods. */
export interface KindSchema {
  group: string;
  kind: string;
  version: string;
  pods: PodRow[];
  /** Toleration lists with nothing beside them to show what they are for. */
  doubtful: string[];
  /** The parts that may hold anything. */
  open: string[];
}

/** One part of a schema, and what an object must have for us to write in it. */
interface Part {
  schema: Data;
  path: Pattern;
  /** The last part on the way that we may not create. */
  needed?: Pattern;
  /** The lists of the parts around it, nearest first. */
  outer: string[];
}

/** Names that only hold the settings of a pod. A part with any other name may be a feature that it switches on. */
const WRAPPER = /^(?:spec|template|pod(?:Template)?(?:Spec)?|(?:node|pod)?(?:placement|scheduling))$/i;
const LIST = /^(\w*?)tolerations$/i;

const propertiesOf = (schema: unknown): Data => dataAt(schema, 'properties');

/** Making a part would drop its default, or leave out what it requires. */
const mayCreate = (key: string, schema: Data): boolean =>
  WRAPPER.test(key) &&
  listAt(schema, 'required').length === 0 &&
  Object.keys(dataAt(schema, 'default')).length === 0 &&
  !('enabled' in propertiesOf(schema));

const isForOthers = (key: string, { schema, path }: Part): boolean =>
  isInPattern(path) ||
  /^(?:cluster|device|allowed|forbidden|denied)/i.test(key) ||
  path.some((step) => typeof step === 'string' && /^devices?$/i.test(step)) ||
  Object.keys(propertiesOf(schema)).some((each) =>
    /^(?:cluster(?:Affinity|Selector|Sets)|deviceClassName)$/.test(each),
  );

function daemonIn({ schema, path }: Part, kind: string): Condition | true | undefined {
  if (/daemon.?set/i.test(kind + formatPath(path))) return true;
  for (const [key, property] of Object.entries(propertiesOf(schema))) {
    const is = listAt(property, 'enum').find((choice) => /^daemon.?set$/i.test(String(choice)));
    if (typeof is === 'string') return { path: formatPath([...path, key]), is };
  }
  return undefined;
}

/** The pod that a list is for, if a node selector, an affinity or containers stand beside it. */
function podAt(part: Part, key: string, kind: string): PodRow | undefined {
  const { schema, path, needed, outer } = part;
  const properties = propertiesOf(schema);
  const prefix = LIST.exec(key)?.[1] ?? '';
  const beside = (name: string): string | undefined =>
    Object.keys(properties).find((each) => each.toLowerCase() === (prefix + name).toLowerCase());
  const pathOf = (name: string): string => formatPath([...path, name]);
  const [selector, affinity, nodeAffinity] = ['nodeSelector', 'affinity', 'nodeAffinity'].map(beside);
  if (!(selector ?? affinity ?? nodeAffinity ?? beside('containers'))) return undefined;

  const pod: PodRow = { tolerations: pathOf(key), isPodSpec: false };
  if (selector) {
    const { additionalProperties, default: preset } = dataAt(properties, selector);
    if (getAt(additionalProperties, ['type']) === 'string' && !preset) pod.nodeSelector = pathOf(selector);
    else pod.selects = [pathOf(selector)];
  }
  if (affinity && 'nodeAffinity' in propertiesOf(properties[affinity])) pod.affinity = pathOf(affinity);
  else if (nodeAffinity === 'nodeAffinity' && path.length > 0) pod.affinity = formatPath(path);
  const priority = beside('priorityClassName');
  if (priority) pod.priorityClassName = pathOf(priority);
  if (needed) pod.when = formatPath(needed);
  const daemon = daemonIn(part, kind);
  if (daemon) pod.daemon = daemon;
  const preset = getAt(properties, [key, 'default']);
  if (isTolerationList(preset) && preset.length > 0) pod.defaults = preset;
  else if (outer.length > 0) pod.inherits = outer;
  return pod;
}

function readPart(part: Part, found: KindSchema): void {
  const { schema, path } = part;
  if (schema['x-kubernetes-preserve-unknown-fields'] === true) found.open.push(formatPath(path));
  const properties = Object.entries(propertiesOf(schema)).filter(
    (entry): entry is [string, Data] => isData(entry[1]) && !(path.length === 0 && entry[0] === 'status'),
  );
  let { outer } = part;
  for (const [key, list] of properties) {
    const item = propertiesOf(list.items);
    const isShaped =
      Object.keys(item).length === 0 ? getAt(list, ['items', 'type']) !== 'string' : 'effect' in item;
    if (!LIST.test(key) || list.type !== 'array' || !isShaped || isForOthers(key, part)) continue;
    const pod = podAt(part, key, found.kind);
    if (pod) found.pods.push(pod);
    else found.doubtful.push(formatPath([...path, key]));
    if (pod && key === 'tolerations') outer = [pod.tolerations, ...outer];
  }
  for (const [key, inner] of properties) {
    const below = [...path, key];
    const needed = mayCreate(key, inner) ? part.needed : below;
    readPart({ schema: inner, path: below, needed, outer }, found);
  }
  for (const inner of [schema.items, schema.additionalProperties].filter(isData))
    readPart({ schema: inner, path: [...path, EVERY], needed: [...path, EVERY], outer }, found);
}

/** Reads each version of a CustomResourceDefinition. */
export function readCrd(crd: Data): KindSchema[] {
  const [group = '', kind = ''] = [textAt(crd, 'spec', 'group'), textAt(crd, 'spec', 'names', 'kind')];
  return listAt(crd, 'spec', 'versions').map((each) => {
    const version = textAt(each, 'name') ?? '';
    const found: KindSchema = { group, kind, version, pods: [], doubtful: [], open: [] };
    const schema = getAt(each, ['schema', 'openAPIV3Schema']);
    if (isData(schema)) readPart({ schema, path: [], outer: [] }, found);
    else found.open.push('');
    return found;
  });
}
