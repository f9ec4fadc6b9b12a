import { warning, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { formatPath, isData, type Path } from '../kube/path.js';
import type { Release } from './release.js';
import { loadValues } from './values.js';

export const ONE_SETTING = 'a single setting';
const TOLERATIONS = /tolerations/i;

function listsIn(value: unknown, path: Path): string[] {
  if (!isData(value))
    return TOLERATIONS.test(String(path.at(-1))) && typeof value !== 'boolean' ? [formatPath(path)] : [];
  return Object.entries(value).flatMap(([key, each]) => listsIn(each, [...path, key]));
}

/** Warns of each toleration list that is set with a higher precedence than our values have. */
export function outrankingWarnings(
  { overrides, flags }: Pick<Release, 'overrides' | 'flags'>,
  at?: Position,
): Diagnostic[] {
  const set = flags.map((flag) => flag.split('=')[1] ?? '').filter((path) => TOLERATIONS.test(path));
  const hiding = (name: string, paths: string[], fix: string): Diagnostic[] => {
    const message = `${name} sets ${listed(paths)} with a higher precedence, and would hide the generated list there`;
    return paths.length > 0 ? [warning('list-hidden', message, fix, at)] : [];
  };
  const fix =
    'move the list to values of lower precedence, or choose an "emit" whose values have a higher precedence';
  return [
    ...overrides
      .filter(({ name }) => name !== ONE_SETTING)
      .flatMap((given) => hiding(given.name, listsIn(loadValues([given]), []), fix)),
    ...hiding(ONE_SETTING, set, "move it from that setting into the release's values"),
  ];
}
