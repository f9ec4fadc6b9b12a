import { dirname } from 'node:path';
import { notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { ancestorsOf, showPath } from '../../io/paths.js';
import { groupsOf } from '../../kube/memo.js';
import { REASONS, type Reason } from '../../repo/unit.js';

const MOST_ON_ONE_LINE = 5;

/** One notice for each reason. A path is not named where a folder above it is. */
export const passedOverNotices = (
  passedOver: Iterable<readonly [path: string, reason: Reason]>,
): Diagnostic[] =>
  [...groupsOf(passedOver, ([, reason]) => reason)].map(([reason, entries]) => {
    const [cause, fix] = REASONS[reason];
    const all = new Set(entries.map(([path]) => path));
    const paths = [...all]
      .filter((path) => !ancestorsOf(dirname(path)).some((each) => all.has(each)))
      .map(showPath)
      .sort();
    const list = paths.length <= MOST_ON_ONE_LINE ? ` ${paths.join(', ')}` : `\n${paths.join('\n')}`;
    return { ...notice('passed-over', `passed over, as ${cause}:${list}`, fix), reason };
  });
