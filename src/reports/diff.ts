import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MAX_CHANGED_LINES = 2000;

export function unifiedDiff(path: string, before: string | null, after: string | null): string {
  const [from, to] = [
    before === null ? '/dev/null' : `a/${path}`,
    after === null ? '/dev/null' : `b/${path}`,
  ];
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(from, to, before ?? '', after ?? '', undefined, undefined, options) ??
    `--- ${from}\n+++ ${to}\nMore than ${MAX_CHANGED_LINES} lines differ.\n`
  );
}
