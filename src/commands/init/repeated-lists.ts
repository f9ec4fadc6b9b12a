import { collecting } from '../../diagnostics/failure.js';
import { getAt } from '../../kube/path.js';
import { BUILT_IN_SETS } from '../../kube/sets.js';
import { identityKey, isTolerationList, TOLERATION_FIELDS, type Toleration } from '../../kube/toleration.js';
import { tolerationProblems } from '../../kube/validation.js';
import { nameOf } from '../../repo/repo.js';
import type { Survey } from '../../repo/scan/survey.js';
import { loadDocument } from '../../yaml/load.js';
import { claimName, validName } from './names.js';

const MOST_SETS = 5;

/** The key, with the lines that are indented under it or are items at its own indentation. */
const LIST = /^( *)tolerations:(?: +&\S+)?(.*(?:\r?\n(?:\1[ -].*| *#.*))*)/gm;

export interface RepeatedList {
  name: string;
  tolerations: Toleration[];
  times: number;
}

const isValid = (entry: Toleration): boolean =>
  Object.entries(entry).every(
    ([field, value]) =>
      (TOLERATION_FIELDS as readonly string[]).includes(field) &&
      (field === 'tolerationSeconds' ? Number.isSafeInteger(value) : typeof value === 'string'),
  ) && tolerationProblems(entry).length === 0;

export const listKey = (list: readonly Toleration[]): string => list.map(identityKey).sort().join();

function parse(text: string): Toleration[] | undefined {
  const list = getAt(
    collecting([], () => loadDocument({ text, file: '', line: 1 })),
    ['list'],
  );
  return isTolerationList(list) && list.length > 0 && list.every(isValid) ? list : undefined;
}

function titleOf([first]: readonly Toleration[]): string {
  const value = /^(?:true|yes|\d*)$/.test(first?.value ?? '') ? '' : first?.value;
  return validName(value || nameOf(first?.key ?? '')).toLowerCase() || 'common';
}

/** The commonest lists that the files have more than once. Each spelling is parsed once, and no file whole. */
export function repeatedLists({ repo, charts, inert }: Survey): RepeatedList[] {
  const files = charts.otherFiles.filter(
    (file) => !inert.has(file) && /\.(?:ya?ml|gotmpl)$/.test(file) && nameOf(file) !== 'tolerate.yaml',
  );
  const spellings = new Map<string, number>();
  for (const file of files) {
    const text = repo.read(file);
    if (!text?.includes('tolerations:')) continue;
    for (const [, indent, rest] of text.matchAll(LIST)) {
      const spelling = `${indent}list:${rest}`;
      spellings.set(spelling, (spellings.get(spelling) ?? 0) + 1);
    }
  }
  const lists = new Map<string, Omit<RepeatedList, 'name'>>();
  for (const [spelling, times] of spellings) {
    const tolerations = parse(spelling);
    if (!tolerations) continue;
    const known = lists.get(listKey(tolerations)) ?? { tolerations, times: 0 };
    lists.set(listKey(tolerations), { ...known, times: known.times + times });
  }
  for (const builtIn of BUILT_IN_SETS.values()) lists.delete(listKey(builtIn));
  // A set named like a built-in one would shadow it.
  const taken = new Set(BUILT_IN_SETS.keys());
  return [...lists.values()]
    .filter(({ times }) => times > 1)
    .sort((a, b) => b.times - a.times)
    .slice(0, MOST_SETS)
    .map((list) => ({ name: claimName(titleOf(list.tolerations), taken), ...list }));
}
