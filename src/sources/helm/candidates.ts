import type { Candidate, PlacementField } from '../../kube/chart-probe.js';
import {
  depthPresent,
  formatPath,
  getAt,
  isData,
  startsWith,
  type Data,
  type Path,
} from '../../kube/path.js';
import { isTolerationList, TOLERATION_FIELDS, type Toleration } from '../../kube/toleration.js';
import type { ChartPart } from './chart-tree.js';
import { guessPaths, POD_PASSTHROUGH } from './guesses.js';
import { isUsedAsString, templatesReaching, valuesPaths } from './mentions.js';
import { schemaPaths } from './schema-paths.js';

export interface Survey {
  candidates: Candidate[];
  /** The templates that could render the field in some way. */
  openTemplates: string[];
}

const GUESSES = ['likely', 'possible'] as const;
const NAMES = { tolerations: /tolerations|toleration\b/i, nodeSelector: /node_?selector(?!terms)/i };

const isTolerationShaped = (value: unknown): value is Toleration[] =>
  isTolerationList(value) &&
  value.every((entry) =>
    Object.keys(entry).every((key) => (TOLERATION_FIELDS as readonly string[]).includes(key)),
  );

/** Whether the field could be put at a path without overwriting something of another kind. */
function hasRoom(values: Data, path: Path, field: PlacementField): boolean {
  const depth = depthPresent(values, path);
  const found = getAt(values, path.slice(0, depth));
  if (depth < path.length)
    return isData(found) && path.slice(depth).every((step) => typeof step === 'string');
  if (typeof found === 'string' || JSON.stringify(found) === '{}') return true;
  return field === 'tolerations'
    ? Array.isArray(found)
    : JSON.stringify(found) === '[]' || (isData(found) && !Object.values(found).some(isData));
}

function pathsInValues(value: unknown, path: Path, field: PlacementField, isUnderName: boolean): Path[] {
  const isNamed = isUnderName || NAMES[field].test(String(path.at(-1) ?? ''));
  const isFull = isData(value) && Object.keys(value).length > 0;
  if (isNamed && !(isFull && field === 'tolerations'))
    return isUnderName && !Array.isArray(value) ? [] : [path];
  if (field === 'tolerations' && isTolerationShaped(value) && value.some(({ effect }) => effect))
    return [path];
  if (typeof value !== 'object' || value === null) return [];
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return children.flatMap(([key, child]) => pathsInValues(child, [...path, key], field, isNamed));
}

/** A subchart's `global` is its parent's. */
function atTop(prefix: Path, path: Path): Path {
  return path[0] === 'global' ? path : [...prefix, ...path];
}

/** How a setting that is a string is spelled, going by its name and by the chart's comments on it. */
function stringSpelling(
  path: Path,
  present: unknown,
  part: ChartPart | undefined,
): Candidate['stringSpelling'] {
  const key = String(path.at(-1));
  const lines = part?.defaultsText.split('\n') ?? [];
  const line = lines.findIndex((each) => each.trimStart().startsWith(`${key}:`));
  const start = lines.slice(0, Math.max(line, 0)).findLastIndex((each) => !each.trimStart().startsWith('#'));
  const hints = `${key} ${present} ${line === -1 ? '' : lines.slice(start + 1, line + 1).join(' ')}`;
  if (/^\s*-\s/.test(String(present))) return 'yaml';
  if (/taint/i.test(key) || /[\w.-]:(?:No|PreferNo)(?:Schedule|Execute)/.test(hints)) return 'taints';
  return /json|\[\s*\{/i.test(hints) || /^\s*\[/.test(String(present)) ? 'json' : 'yaml';
}

/** Finds the values paths that may feed a field. `values` are the effective ones. */
export function survey(parts: readonly ChartPart[], values: Data, field: PlacementField): Survey {
  const isName = (key: unknown): boolean => NAMES[field].test(String(key));
  const found = new Map<string, Candidate>();
  const strings = new Set<string>();
  const add = (path: Path, evidence: Candidate['evidence'], templates?: string): void => {
    if (found.has(formatPath(path)) || !hasRoom(values, path, field)) return;
    const present = getAt(values, path);
    const owner = parts.findLast(({ prefix }) => startsWith(path, prefix));
    const asString = field === 'tolerations' ? stringSpelling(path, present, owner) : 'yaml';
    const wantsString =
      typeof present === 'string' ||
      strings.has(formatPath(path)) ||
      (!present && /taint/i.test(String(path.at(-1))));
    const current = isTolerationShaped(present) ? present : [];
    found.set(formatPath(path), {
      path,
      evidence,
      spelling: wantsString ? asString : 'list',
      stringSpelling: asString,
      current,
      ...(templates && { templates }),
    });
  };

  const named: Path[] = [];
  const guessed = { likely: [] as [Path, string][], possible: [] as [Path, string][] };
  for (const part of parts) {
    const prefix = part.isLibrary ? part.prefix.slice(0, -1) : part.prefix;
    const templates = parts.find((each) => formatPath(each.prefix) === formatPath(prefix))?.source ?? '';
    const text = [...part.templates.values()].join('\n');
    const mentioned = valuesPaths(text).filter((path) => isName(path.at(-1)) || isName(path.at(-2)));
    for (const path of new Map(mentioned.map((each) => [formatPath(each), each])).values()) {
      if (isUsedAsString(text, path)) strings.add(formatPath(atTop(prefix, path)));
      if (isName(path.at(-1))) named.push(atTop(prefix, path));
    }
    named.push(...pathsInValues(part.defaults, [], field, false).map((path) => atTop(prefix, path)));
    for (const { path, wantsString } of schemaPaths(part.schema, getAt(values, prefix), isName)) {
      const whole = atTop(prefix, path);
      if (wantsString) strings.add(formatPath(whole));
      if (depthPresent(values, whole) >= whole.length - 1) named.push(whole);
      else guessed.likely.push([whole, templates]);
    }
    const ownValues = getAt(values, prefix);
    const subcharts = parts.filter(
      (each) => each.prefix.length === prefix.length + 1 && startsWith(each.prefix, prefix),
    );
    const guesses = guessPaths(
      text,
      isData(ownValues) ? ownValues : {},
      field,
      isName,
      subcharts.map((each) => each.prefix.at(-1)),
    );
    for (const evidence of GUESSES)
      guessed[evidence].push(
        ...guesses[evidence].map((path): [Path, string] => [atTop(prefix, path), templates]),
      );
  }
  const isShadow = (path: Path): boolean =>
    parts.some(
      ({ prefix, isLibrary }) =>
        prefix.length > 0 && startsWith(path, isLibrary ? prefix : [...prefix, 'global']),
    );
  for (const path of [...pathsInValues(values, [], field, false).filter((each) => !isShadow(each)), ...named])
    add(path, 'named');
  for (const evidence of GUESSES)
    for (const [path, templates] of guessed[evidence]) add(path, evidence, templates);

  const allTemplates = new Map(parts.flatMap(({ templates }) => [...templates]));
  const openTemplates = templatesReaching(
    allTemplates,
    new RegExp(`${NAMES[field].source}|${POD_PASSTHROUGH.source}`, 'i'),
  );
  return { candidates: [...found.values()], openTemplates };
}
