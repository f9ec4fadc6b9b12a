import type { Field } from '../../fields/field.js';
import { isTolerationShaped, TOLERATIONS } from '../../fields/tolerations/index.js';
import {
  type Data,
  dataAt,
  depthPresent,
  formatPath,
  getAt,
  isData,
  type Path,
  startsWith,
} from '../../kube/path.js';
import { type ChartPart, templatesOf } from '../fetch/chart-tree.js';
import { type Candidate, EVIDENCE, type RenderedWorkload } from '../probe/questions.js';
import {
  guessPaths,
  isInPodMap,
  isMisshapen,
  pathsThroughCopies,
  pathsThroughLevels,
  POD_PASSTHROUGH,
  uniquePaths,
} from './guesses.js';
import { endsInName, isUsedAsString, mergedPaths, templatesReaching, valuesPaths } from './mentions.js';
import { schemaPaths } from './schema-paths.js';
import { atTop, ownerOf, usesOf } from './uses.js';

export interface ChartSurvey {
  candidates: Candidate[];
  /** The templates that could render the field in some way. */
  openTemplates: string[];
}

const GUESSES = ['likely', 'possible'] as const;

/** Whether the field could be put at a path without overwriting something of another kind. */
function hasRoom(values: Data, path: Path, field: Field): boolean {
  const depth = depthPresent(values, path);
  const found = getAt(values, path.slice(0, depth));
  if (depth < path.length)
    return isData(found) && path.slice(depth).every((step) => typeof step === 'string');
  if (typeof found === 'string' || JSON.stringify(found) === '{}') return true;
  return field.probing.mayReplace(found);
}

function pathsInValues(value: unknown, path: Path, field: Field, isUnderName: boolean): Path[] {
  const isNamed = isUnderName || endsInName(path, field);
  const isFull = isData(value) && Object.keys(value).length > 0;
  if (isNamed && !(isFull && !field.probing.mayReplace({})))
    return isUnderName && !field.probing.mayReplace(value) ? [] : [path];
  if (field === TOLERATIONS && isTolerationShaped(value) && value.some(({ effect }) => effect)) return [path];
  if (typeof value !== 'object' || value === null) return [];
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return children.flatMap(([key, child]) => pathsInValues(child, [...path, key], field, isNamed));
}

/** How a setting that is a string is spelled, going by its name and by the chart's comments on it. */
function stringSpelling(path: Path, present: unknown, defaultsText = ''): Candidate['stringSpelling'] {
  const key = String(path.at(-1));
  const lines = defaultsText.split('\n');
  const line = lines.findIndex((each) => each.trimStart().startsWith(`${key}:`));
  const start = lines.slice(0, Math.max(line, 0)).findLastIndex((each) => !each.trimStart().startsWith('#'));
  const hints = `${key} ${present} ${line === -1 ? '' : lines.slice(start + 1, line + 1).join(' ')}`;
  if (/^\s*-\s/.test(String(present))) return 'yaml';
  if (/taint/i.test(key) || /[\w.-]:(?:No|PreferNo)(?:Schedule|Execute)/.test(hints)) return 'taints';
  return /json|\[\s*\{/i.test(hints) || /^\s*\[/.test(String(present)) ? 'json' : 'yaml';
}

/** Paths with the evidence for them, likeliest first. For a guess, `templates` is the folder of its chart. */
type Lead = Pick<Candidate, 'path' | 'evidence' | 'templates'> & { wantsString?: boolean };

/** What one chart or subchart says, as paths from the top of the values. */
function leadsOf(part: ChartPart, parts: readonly ChartPart[], values: Data, field: Field): Lead[] {
  const { prefix, source: templates } = ownerOf(part, parts);
  const own = getAt(values, prefix);
  const text = [...part.templates.values()].join('\n');
  const subcharts = parts
    .filter((each) => each.prefix.length === prefix.length + 1 && startsWith(each.prefix, prefix))
    .map((each) => each.prefix.at(-1));
  const guesses = guessPaths(text, dataAt(own), field, subcharts);
  const mentioned = uniquePaths(valuesPaths(text).filter((path) => endsInName(path, field)));
  const leads: Lead[] = [
    ...mentioned.map((path): Lead => ({ path, evidence: 'named', wantsString: isUsedAsString(text, path) })),
    ...pathsInValues(part.defaults, [], field, false).map((path): Lead => ({ path, evidence: 'named' })),
    ...schemaPaths(part.schema, own, field).map(({ path, wantsString }): Lead => {
      const hasParent = depthPresent(own, path) >= path.length - 1;
      return { path, wantsString, evidence: hasParent ? 'named' : 'likely', templates };
    }),
    ...GUESSES.flatMap((evidence) => guesses[evidence].map((path) => ({ path, evidence, templates }))),
  ];
  return leads.map((lead) => ({ ...lead, path: atTop(prefix, lead.path) }));
}

/** Where a workload's template copies or merges a map from the values whole, on the way to the field. */
function leadsThrough(
  { template, kind, slots }: RenderedWorkload,
  parts: readonly ChartPart[],
  values: Data,
  mergedKeys: readonly string[],
  field: Field,
): Lead[] {
  const part = parts.find(({ templates }) => templates.has(template));
  if (!part) return [];
  const text = part.templates.get(template) ?? '';
  const own = dataAt(values, ...part.prefix);
  const fieldPaths = slots.map((slot) => slot.fields[field.name]?.path ?? []);
  const guesses = {
    likely: fieldPaths.flatMap((path) => pathsThroughCopies(text, path)),
    possible: fieldPaths.flatMap((path) => pathsThroughLevels(text, own, mergedKeys, { kind, field: path })),
  };
  return GUESSES.flatMap((evidence) =>
    guesses[evidence]
      .filter((path) => !isMisshapen(own, path))
      .map((path) => atTop(part.prefix, path))
      .filter((path) => hasRoom(values, path, field))
      .map((path) => ({ path, evidence, templates: evidence === 'likely' ? part.source : template })),
  );
}

/** Finds the values paths that may feed a field of these workloads. `values` are the effective ones. */
export function survey(
  parts: readonly ChartPart[],
  values: Data,
  workloads: readonly RenderedWorkload[],
  field: Field,
): ChartSurvey {
  // No template reads a library's own values, or a subchart's copy of `global`.
  const unread = parts.slice(1).map(({ prefix, isLibrary }) => (isLibrary ? prefix : [...prefix, 'global']));
  const allTemplates = templatesOf(parts);
  const mergedKeys = mergedPaths([...allTemplates.values()].join('\n')).keys;
  const uses = usesOf(parts, values, field);
  const through = new Map(
    workloads.map((each) => [each.template, leadsThrough(each, parts, values, mergedKeys, field)]),
  );
  const leads = [
    ...pathsInValues(values, [], field, false)
      .filter((path) => !unread.some((each) => startsWith(path, each)))
      .map((path): Lead => ({ path, evidence: 'named' })),
    ...[...through.values()].flat(),
    ...parts.flatMap((part) => leadsOf(part, parts, values, field)),
    ...[...uses.values()].map(({ path, templates }): Lead => ({ path, evidence: 'possible', templates })),
  ];
  const strings = new Set(leads.filter(({ wantsString }) => wantsString).map(({ path }) => formatPath(path)));

  const candidates = new Map<string, Candidate>();
  const ranked = leads.toSorted((a, b) => EVIDENCE.indexOf(a.evidence) - EVIDENCE.indexOf(b.evidence));
  for (const { path, evidence, templates } of ranked) {
    const key = formatPath(path);
    if (candidates.has(key) || !hasRoom(values, path, field)) continue;
    const present = getAt(values, path);
    const owner = parts.findLast(({ prefix }) => startsWith(path, prefix));
    const asString = field === TOLERATIONS ? stringSpelling(path, present, owner?.defaultsText) : 'yaml';
    const wantsString =
      typeof present === 'string' || strings.has(key) || (!present && /taint/i.test(String(path.at(-1))));
    candidates.set(key, {
      path,
      evidence,
      spelling: wantsString ? asString : 'list',
      stringSpelling: asString,
      current: field.probing.replaced(present),
      templates,
      isLongShot: evidence !== 'named' && !allTemplates.has(templates ?? '') && !isInPodMap(values, path),
      isList: Array.isArray(present),
      isSwitchedOff: path.some((_, depth) => getAt(values, [...path.slice(0, depth), 'enabled']) === false),
      readBy: uses.get(key)?.readBy,
      switch: uses.get(key)?.switch,
    });
  }

  const mayRender = new RegExp(`${field.probing.names.source}|${POD_PASSTHROUGH.source}`, 'i');
  const openTemplates = [
    ...templatesReaching(allTemplates, mayRender),
    ...[...through].filter(([, own]) => own.length > 0).map(([template]) => template),
  ];
  return { candidates: [...candidates.values()], openTemplates };
}
