import { basename, join } from 'node:path';
import picomatch from 'picomatch';
import { kindOf, readTextIfPresent } from '../../io/read.js';

/**
 * The test by which helm leaves a path of a chart's folder out. Unlike in Git, no later rule takes a path back, and
 * a rule with `!` leaves out all that it does not match.
 */
export function helmignoreOf(folder: string): (path: string) => boolean {
  const lines = (readTextIfPresent(join(folder, '.helmignore')) ?? '').split('\n').map((line) => line.trim());
  const rules = [...lines.filter((line) => /^[^#]/.test(line)), 'templates/.?*'].map((line) => {
    const [, negated, glob = '', onlyFolders] = /^(!?)(.*?)(\/?)$/.exec(line) ?? [];
    // To Go, brackets are the only ones that have a meaning.
    const plain = glob.replace(/^\//, '').replace(/[(){}|+@!]/g, '\\$&');
    const isMatch = plain === '' ? () => false : picomatch(plain, { dot: true });
    return (path: string): boolean =>
      Boolean(negated) !==
      (isMatch(glob.includes('/') ? path : basename(path)) &&
        (!onlyFolders || kindOf(join(folder, path)) === 'folder'));
  });
  return (path) => rules.some((leavesOut) => leavesOut(path));
}
