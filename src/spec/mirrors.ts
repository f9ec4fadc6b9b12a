import type { Cursor, Named } from './cursor.js';
import type { Mirror } from './model.js';

const isUrl = (text: string): boolean => /^(?:[a-z][a-z\d+.-]*:\/\/|git@)/i.test(text);

export const readMirrors = (typed: Named<string> | undefined, cursor: Cursor): Mirror[] =>
  Object.entries(typed ?? {}).flatMap(([prefix, to]) => {
    if (!to) return [];
    const { path, at } = cursor.in(prefix).file(to.replace(/^file:\/\//, ''));
    return isUrl(to) && !to.startsWith('file:') ? { prefix, url: to, at } : { prefix, folder: path, at };
  });
