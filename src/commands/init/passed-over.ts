import { join } from 'node:path';
import { notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { showPath } from '../../io/paths.js';
import { addTo, foldersAbove } from '../../repo/repo.js';
import { REASONS, type Reason } from '../../repo/scan/candidate.js';

const MOST_ON_ONE_LINE = 5;

/** These hide no pod, so many of them are only counted. */
const HARMLESS: readonly Reason[] = ['base', 'generated', 'library', 'bootstrap'];

/** One notice for each reason. A path is not named where a folder above it is. */
export function passedOverNotices(
  passedOver: readonly { path: string; reason: Reason }[],
  folder: string,
): Diagnostic[] {
  const byReason = new Map<Reason, string[]>();
  for (const { path, reason } of passedOver) addTo(byReason, reason, path);
  return [...byReason].map(([reason, all]) => {
    const [cause, fix] = REASONS[reason];
    const folders = new Set(all.filter((path) => path !== '.'));
    const paths = all.filter((path) => !foldersAbove(path).some((each) => folders.has(each))).sort();
    const shown = (): string[] => paths.map((path) => showPath(join(folder, path)));
    const list =
      paths.length <= MOST_ON_ONE_LINE
        ? ` ${shown().join(', ')}`
        : HARMLESS.includes(reason)
          ? ` ${all.length} paths`
          : `\n${shown().join('\n')}`;
    return notice(`passed-over-${reason}`, `passed over, as ${cause}:${list}`, fix);
  });
}
