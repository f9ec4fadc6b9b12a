import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { withAncestors } from './paths.js';
import { namesIn } from './read.js';
import { withScratch, writing } from './scratch.js';

export const rootless = (path: string): string => path.slice(parse(path).root.length);

/**
 * Lets a program see the disk as it would be with some files replaced or gone, without touching it. The shadow has
 * real folders on the way to `files` and `folders`, and symlinks to all that stands beside them, so every
 * relative path means what it did. Paths are physical. `use` gets the way from a real path to its shadow.
 */
export function withShadow<T>(
  files: ReadonlyMap<string, string | Buffer | null>,
  folders: readonly string[],
  use: (shadowOf: (path: string) => string) => Promise<T>,
): Promise<T> {
  return withScratch((scratch) => {
    const shadowOf = (path: string): string => join(scratch.folder, rootless(path));
    const real = withAncestors([...folders, ...[...files.keys()].map(dirname)]);
    for (const [file, text] of files) if (text !== null) scratch.write(rootless(file), text);
    writing(() => {
      for (const folder of real) {
        mkdirSync(shadowOf(folder), { recursive: true });
        for (const path of namesIn(folder).map((name) => join(folder, name))) {
          if (!real.has(path) && !files.has(path)) symlinkSync(path, shadowOf(path));
        }
      }
    });
    return use(shadowOf);
  });
}
