// Anyone may type `# tolerate` as a comment of their own. So that bare mark counts only on the fields below, and
// whatever else we add gets a mark that says so. A new field needs no entry here.

import { isRecord, type Step } from './change.js';

/** In the order in which we write them. */
export const TOLERATION_KEYS = ['key', 'operator', 'value', 'effect', 'tolerationSeconds'];

const TOLERATIONS = /tolerat/i;
const NODE_SELECTOR = /node[-_]?selector(?!terms)/i;
/** Their items have a key and an operator, as a toleration has. */
const REQUIREMENTS = /^match|^requirements$/;
/** Tolerations as a chart takes them in a string: as taints, JSON or YAML. */
const SPELLED = /^[\w./=-]*:(?:\w*NoSchedule|NoExecute)?(?:;|$)|^(?:\[\{"|- )(?:key|operator|effect)\b/;
const FREE_TEXT = /^(?:annotations|labels|data|stringData)$/;

const isScalar = (value: unknown): boolean => typeof value !== 'object' || value === null;
const isEmpty = (value: unknown): boolean => /^(?:null|\[\]|\{\}|""|"\[\]")$/.test(JSON.stringify(value));

/** Whether this is an item that we write, in a list that `holder` names. */
export function isKnownItem(holder: Step | undefined, item: unknown): boolean {
  if (!isRecord(item)) return false;
  const name = String(holder);
  if (name === 'postRenderers') return 'kustomize' in item;
  if (TOLERATIONS.test(name)) return true;
  // A chart or a custom resource may have any name for its list.
  if (REQUIREMENTS.test(name) || !Object.keys(item).every((key) => TOLERATION_KEYS.includes(key)))
    return false;
  return 'operator' in item || ('effect' in item && !/taint/i.test(name));
}

/** Whether this is a key that we write, with a value that has no entries, in a mapping that `holder` names. */
export function isKnownKey(holder: Step | undefined, key: string, value: unknown): boolean {
  if (NODE_SELECTOR.test(String(holder))) return isScalar(value);
  if (NODE_SELECTOR.test(key)) return typeof value === 'string' || isEmpty(value);
  if (isEmpty(value)) return TOLERATIONS.test(key) || key === 'postRenderers';
  if (key === 'value' || FREE_TEXT.test(String(holder))) return false;
  return typeof value === 'string' && SPELLED.test(value);
}

/** Whether a value has a field that we write, at any depth. */
function holdsKnownField(holder: Step | undefined, value: unknown): boolean {
  if (Array.isArray(value))
    return value.some((item, index) => isKnownItem(holder, item) || holdsKnownField(index, item));
  return Object.entries(isRecord(value) ? value : {}).some(
    ([key, child]) => isKnownKey(holder, key, child) || holdsKnownField(key, child),
  );
}

/** Whether this is a collection that we write: one of our fields, or a list of values that has one in an item. */
export const isKnownCollection = (holder: Step | undefined, value: unknown): boolean =>
  Array.isArray(value)
    ? holder !== 'items' && holdsKnownField(holder, value)
    : NODE_SELECTOR.test(String(holder));
