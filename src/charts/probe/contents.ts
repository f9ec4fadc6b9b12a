import { isTolerationShaped } from '../../fields/tolerations/index.js';
import { unspell } from '../../fields/tolerations/spelling.js';
import { formatPath, getAt, isData, type Data, type Path } from '../../kube/path.js';
import type { Toleration } from '../../kube/toleration.js';
import { loadStream } from '../../yaml/load.js';

/** What a rendered field holds, with the YAML, JSON, flags and `key=value` lines in its strings opened up. */
export interface Contents {
  /** Tolerations, in any spelling, by their place. */
  lists: Map<string, Toleration[]>;
  /** Every other scalar. */
  rest: { place: string; value: unknown }[];
  maps: Data[];
}

const TAINT = /^[\w./-]*(?:=[\w.-]*)?:(?:NoSchedule|PreferNoSchedule|NoExecute)?$/;
const FLAG = /^\s*(--?\w[\w./-]*)[= ]\s*(.*)$/s;
const ASSIGNMENT = /^\s*([\w./-]+)\s*=\s*(.*)\s*$/;
const NOTHING = /^\s*(?:null|<nil>|""|'')?\s*$/;

export const MENTIONS_TOLERATIONS = /tolerat|taint/i;

/** An item goes by its name, and a scalar by its list alone, since a new item moves those behind it. */
function stepTo(parent: unknown, step: Path[number]): Path {
  if (typeof step === 'string') return [step];
  const item = getAt(parent, [step]);
  return isData(item) ? [typeof item.name === 'string' ? item.name : step] : [];
}

function tolerationsIn(value: unknown, place: string): Toleration[] | undefined {
  const isNamed = MENTIONS_TOLERATIONS.test(place);
  if (typeof value === 'string') {
    const parts = value.trim().split(/\s*[;,]\s*/);
    const isTaints = parts.every((part) => TAINT.test(part)) && (isNamed || /:\w/.test(value));
    return isTaints ? unspell(parts, 'taint-list') : undefined;
  }
  const list = [value].flat();
  if (!isTolerationShaped(list) || /match(?:Expressions|Fields)/.test(place)) return undefined;
  const isTelling = list.some(({ key, operator, effect }) => effect || (isNamed && (key || operator)));
  return isTelling ? list : undefined;
}

function parsed(text: string): unknown {
  try {
    const documents = /[:[{"']/.test(text) ? loadStream(text, 'a string', { readAs: 'helm' }) : [];
    return documents.length > 1 ? documents : documents[0];
  } catch {
    return undefined;
  }
}

/** The parts of a string that has any, each with the steps to it. */
function partsOfText(text: string): [Path, unknown][] | undefined {
  const lines = text.trim().split('\n');
  const [, name, named] = FLAG.exec(text) ?? ASSIGNMENT.exec(text) ?? [];
  if (name !== undefined) return [[[name], named]];
  const data = parsed(text);
  if (typeof data === 'object' && data !== null) return [[[], data]];
  if (lines.length > 1) return lines.map((line) => [[], line]);
  return /^\s*["']/.test(text) && typeof data === 'string' ? [[[], data]] : undefined;
}

function partsOf(value: unknown): [Path, unknown][] | undefined {
  if (typeof value === 'string') return partsOfText(value);
  if (Array.isArray(value)) return value.map((item, index) => [stepTo(value, index), item]);
  return isData(value) ? Object.entries(value).map(([key, child]) => [[key], child]) : undefined;
}

/** Reads `value`, which stands at `path` in one render of `document`. */
export function contentsOf(value: unknown, path: Path, document: unknown): Contents {
  const contents: Contents = { lists: new Map(), rest: [], maps: [] };
  function collect(part: unknown, steps: Path): void {
    if (part === undefined || part === null || (typeof part === 'string' && NOTHING.test(part))) return;
    const place = formatPath(steps);
    const list = tolerationsIn(part, place);
    if (list) return void contents.lists.set(place, [...(contents.lists.get(place) ?? []), ...list]);
    if (isData(part)) contents.maps.push(part);
    const parts = partsOf(part);
    if (!parts) contents.rest.push({ place, value: part });
    for (const [more, child] of parts ?? []) collect(child, [...steps, ...more]);
  }
  const start = path.flatMap((step, depth) => stepTo(getAt(document, path, depth), step));
  collect(value, start);
  return contents;
}
