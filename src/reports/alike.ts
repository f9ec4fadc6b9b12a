import { type Diagnostic, isError } from '../diagnostics/diagnostic.js';
import { formatPosition, listed, subject } from '../diagnostics/format.js';
import { groupsOf } from '../kube/memo.js';

// One message for each cause. The JSON of a report keeps them all.

/** From this many on, alike findings are folded into the first. Errors are what the reader has to mend, but a tool's output is quoted once. */
const FOLDS_FROM = { error: 6, warning: 3, notice: 2 };

/** Findings of one cause give the same advice, though it goes on to name each one's own files. */
const causeOf = ({ severity, code, reason, fix }: Diagnostic): string =>
  JSON.stringify([severity, code, reason, fix.split(/\s/, 3)]);

function placeOf(diagnostic: Diagnostic): string {
  const { workload, at } = diagnostic;
  return (subject(diagnostic) + (workload ?? '')).replace(/: $/, '') || (at ? formatPosition(at) : '');
}

/** The entry that accepts all of them. */
function jointEntry(group: readonly Diagnostic[]): Diagnostic['accept'] {
  const entries = group.flatMap(({ accept }) => accept ?? []);
  const [first] = entries;
  // A pod that is known to be unreached is accepted by its own name.
  if (!first || first.match) return first;
  const paths = entries.map(({ path = '' }) => path.split('/'));
  const shared = paths[0]?.filter((_, index, own) =>
    paths.every((path) => own.slice(0, index + 1).every((part, step) => path[step] === part)),
  );
  return { code: first.code, ...(shared?.join('') && { path: shared.join('/') }) };
}

/** Mistakes in what was typed are all shown, since each has its own place to mend. */
export function folded(findings: readonly Diagnostic[]): Diagnostic[] {
  const keyOf = (each: Diagnostic): unknown =>
    isError(each) && each.component === undefined && !each.workload ? each : causeOf(each);
  return [...groupsOf(findings, keyOf).values()].flatMap((group) => {
    const [first, ...rest] = group as [Diagnostic, ...Diagnostic[]];
    const isRepeat =
      rest.length > 0 && rest.every(({ message }) => message === first.message && message.includes('\n'));
    if (!isRepeat && group.length < FOLDS_FROM[first.severity]) return group;
    const places = [...new Set(rest.map(placeOf))].filter(Boolean);
    const more = `and ${rest.length} more like it${places.length > 0 ? `: ${listed(places, isError(first) ? 8 : 3)}` : ''}`;
    return { ...first, message: `${first.message.trimEnd()}\n${more}`, accept: jointEntry(group) };
  });
}
