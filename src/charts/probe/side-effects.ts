import { FIELDS } from '../../fields/index.js';
import { formatPath } from '../../kube/path.js';
import { MARKER, type SideEffect } from './questions.js';
import type { Change } from './render-diff.js';

const MARKERS = new RegExp(`${MARKER.replaceAll('.', '\\.')}(\\d+)`, 'g');
const PLACEMENT_WORDS = new RegExp(
  [/tolerat|\b(?:No|PreferNo)(?:Schedule|Execute)\b/, ...FIELDS.map(({ probing }) => probing.names)]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
const HASH = /[0-9a-f]{5,}/g;

const markersIn = (text: string): number[] => [
  ...new Set([...text.matchAll(MARKERS)].map(([, number]) => Number(number))),
];

function textOf(value: unknown, { object }: Change): string {
  if (typeof value !== 'string') return JSON.stringify(value) ?? '';
  return object.startsWith('Secret ') ? `${value} ${Buffer.from(value, 'base64')}` : value;
}

function kindOf(change: Change, before: string, after: string): SideEffect['kind'] {
  if (change.duplicate !== undefined) return 'broken';
  const isHashed = typeof change.before === 'string' && before.replace(HASH, '') === after.replace(HASH, '');
  if (isHashed && /[0-9a-f]{5,}/.test(before)) return 'checksum';
  // A whole object that comes or goes is never just an echo.
  if (change.path.length === 0 || !PLACEMENT_WORDS.test(`${formatPath(change.path)} ${before} ${after}`))
    return 'other';
  // A built-in workload has these keys in one place only. A custom resource may have more pods than we know.
  const isMisplaced = change.inWorkload && FIELDS.some(({ name }) => name === change.path.at(-1));
  return isMisplaced && /^(?:Pod|\w*Set|Deployment|(?:Cron)?Job) /.test(change.object) ? 'broken' : 'echo';
}

/** Says what kind of change this is, and keeps nothing of its values. */
export function classify(change: Change): SideEffect {
  const [before, after] = [textOf(change.before, change), textOf(change.after, change)];
  return {
    place: `${change.object} ${change.duplicate ?? formatPath(change.path)}`.trim(),
    kind: kindOf(change, before, after),
    markers: markersIn(after),
    garbled: (after.match(/map\[[^\]]*/g) ?? []).flatMap(markersIn),
  };
}
