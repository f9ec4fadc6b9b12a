import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import { type Data, escapeRegExp, formatPath, getAt, type Path } from '../kube/path.js';
import type { Assignment } from '../kube/values.js';
import { type ChartPart, effectiveValues, templatesOf } from './fetch/chart-tree.js';
import { TEMPLATE_ACTION } from './placeholders.js';
import type { ReleaseProbe } from './probe/probe.js';
import { FIELD_NAMES } from './probe/questions.js';
import type { Unknown, Unknowns } from './values.js';

// Some values only the cluster knows, such as a host name or a password. Renders with samples in their place show
// whether any pod depends on them.

/** The words with which the chart's templates compare a value of this name. */
function wordsFor(path: Path, parts: readonly ChartPart[]): string[] {
  const name = new RegExp(`\\.${escapeRegExp(String(path.at(-1)))}\\b`);
  const actions = [...templatesOf(parts).values()].flatMap((text) => text.match(TEMPLATE_ACTION) ?? []);
  const tests = actions.filter((each) => name.test(each) && /\b(?:eq|ne|has\w*|contains)\b/.test(each));
  return [...new Set(tests.flatMap((each) => [...each.matchAll(/"([^"]+)"/g)].map(([, word = '']) => word)))];
}

/** Each value is on and off, alone and beside each state of every other, and is each word that the chart knows for it. */
function samplesOf(
  unknowns: readonly Unknown[],
  parts: readonly ChartPart[],
  defaults: Data,
): Assignment[][] {
  const sample = ({ path, around }: Unknown, isOn: boolean): Assignment => {
    const type = typeof getAt(defaults, path);
    const text = isOn ? '3' : '';
    if (around) return { path, value: around(text) };
    return { path, value: type === 'boolean' ? isOn : type === 'number' ? Number(text) : text };
  };
  const wholes = unknowns.filter(({ around }) => !around);
  const bits = wholes.length > 1 ? [...(wholes.length - 1).toString(2)].map((_, bit) => bit) : [];
  return [
    unknowns.map((each) => sample(each, true)),
    wholes.map((each) => sample(each, false)),
    ...bits.flatMap((bit) =>
      [0, 1].map((on) => wholes.map((each, index) => sample(each, ((index >> bit) & 1) === on))),
    ),
    ...unknowns.flatMap(({ path, around = String }) =>
      wordsFor(path, parts).map((word) => [{ path, value: around(word) }]),
    ),
  ].filter((each) => each.length > 0);
}

/** Whether every sample leaves the same pods with the same placement. `ours` are the values that we add. */
async function placesAlike(
  probe: ReleaseProbe,
  parts: readonly ChartPart[],
  unknowns: readonly Unknown[],
  ours: readonly Assignment[],
): Promise<boolean> {
  const defaults = effectiveValues(parts, {});
  // A placeholder may stand for a whole list or mapping.
  const mayHoldList = ({ path, around }: Unknown): boolean =>
    FIELD_NAMES.test(formatPath(path)) ||
    (!around && Object(getAt(defaults, path)) === getAt(defaults, path));
  if (unknowns.some(mayHoldList)) return false;
  const plain = await probe.placementWith(ours, []);
  async function isAlike(sample: readonly Assignment[]): Promise<boolean> {
    const placement = await probe.placementWith(ours, sample);
    // A value that the chart refuses is never deployed, but must not hide the others.
    if (placement !== null || sample.length === 1) return (placement ?? plain) === plain;
    const half = sample.length >> 1;
    return (await isAlike(sample.slice(0, half))) && isAlike(sample.slice(half));
  }
  return (
    plain !== null && (await allOrFail(samplesOf(unknowns, parts, defaults).map(isAlike))).every(Boolean)
  );
}

/** The doubts about values on which, as renders show, no pod depends. */
export async function settledDoubts(
  probe: ReleaseProbe,
  parts: readonly ChartPart[],
  doubts: readonly Unknowns[],
  ours: readonly Assignment[],
): Promise<Diagnostic[]> {
  const settles = (values: Unknown[]): Promise<boolean> => placesAlike(probe, parts, values, ours);
  if (await settles(doubts.flatMap(({ values }) => values))) return doubts.map(({ finding }) => finding);
  const alone = doubts.length > 1 ? await allOrFail(doubts.map(({ values }) => settles(values))) : [];
  // Where each is harmless alone, they matter together.
  return alone.every(Boolean) ? [] : doubts.filter((_, index) => alone[index]).map(({ finding }) => finding);
}
