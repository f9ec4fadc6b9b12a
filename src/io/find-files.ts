import { dirname, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { badInput, InputError } from '../diagnostics/failure.js';
import type { Files } from './files.js';
import { showPath } from './paths.js';
import { kindOf, notFound, type Located } from './read.js';
import { isHidden, walk } from './walk.js';

/** The files that a file, a folder or a glob stands for. A path that exists is never read as a glob. */
export function findManifests(pattern: Located, files: Files, types = /\.(?:ya?ml|json)$/i): string[] {
  let base = pattern.path;
  while (kindOf(base) === undefined) base = dirname(base);
  const glob = relative(base, pattern.path).replaceAll(sep, '/');
  if (glob === '' && kindOf(base) === 'file') return [base];
  if (glob !== '' && !picomatch.scan(glob).isGlob) throw new InputError(notFound(pattern));

  const depth = glob === '' || glob.includes('**') ? Infinity : glob.split('/').length;
  const tree = walk(base, (path) => isHidden(path) || path.split('/').length > depth);
  // A new file changes its folder, and must make the output stale.
  for (const folder of tree.folders) files.dependOn(folder);
  const isMatch = picomatch(glob || '**');
  const found = tree.files.filter((file) => isMatch(file) && (types.test(file) || /\.\w+$/.test(glob)));
  if (found.length > 0) return found.map((file) => join(base, file));
  const message = `no YAML or JSON file is found at ${showPath(pattern.path)}`;
  throw badInput('not-found', message, 'check the path or glob', pattern.at);
}
