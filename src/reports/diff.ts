import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { maskedSide } from './secrets.js';

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MAX_CHANGED_LINES = 2000;

/** A file's change. Of one that `isPrivate`, nothing is shown. */
interface Change {
  name: string;
  before: string | null;
  after: string | null;
  isPrivate?: boolean;
}

export function unifiedDiff({ name, before, after, isPrivate }: Change): string {
  const from = before === null ? '/dev/null' : `a/${name}`;
  const to = after === null ? '/dev/null' : `b/${name}`;
  const instead = (words: string): string => `--- ${from}\n+++ ${to}\n${words}\n`;
  if (isPrivate) return instead('The lines are not shown, since the file may hold secrets.');
  const old = maskedSide(before ?? '', after ?? '', 'before');
  const now = maskedSide(after ?? '', before ?? '', 'after');
  if (old === now && (before ?? '') !== (after ?? ''))
    return instead('Only lines that may hold secrets differ.');
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(from, to, old, now, undefined, undefined, options);
  return patch ?? instead(`More than ${MAX_CHANGED_LINES} lines differ.`);
}
