import { collecting } from '../diagnostics/failure.js';
import { sameData } from './edit/change.js';
import { loadStream } from './load.js';

/** Whether two files differ only in form. Scalars are also compared as typed, since Go reads `0644` and `644` apart. */
export function haveSameData(one: string, other: string): boolean {
  const readings = (text: string): unknown =>
    collecting([], () =>
      (['helm', 'text'] as const).map((readAs) => loadStream(text, '', { readAs, shortcut: false })),
    );
  if (one === other) return true;
  const first = readings(one);
  return first !== undefined && sameData(first, readings(other));
}

/** The words of the comments that have lines of their own. */
export const commentsOf = (text: string): string =>
  (text.match(/(?<=^[ \t\uFEFF]*#).*/gm) ?? []).join(' ').split(/\s+/).join(' ');
