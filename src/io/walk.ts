import { readdirSync, realpathSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { badInput } from '../diagnostics/failure.js';
import { showPath } from './paths.js';
import { kindOf } from './read.js';

export interface Listing {
  /** Below the folder that was walked, with `/` between the parts, sorted. */
  files: string[];
  /** Absolute, the walked one included. */
  folders: string[];
}

export const isHidden = (relative: string): boolean => /(?:^|\/)(?:\.|node_modules$)/.test(relative);

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (failure) {
    // Another run has just removed it.
    if ((failure as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw failure;
  }
}

/** Lists a folder's files, through symlinks, without the files and folders that `skip` names. */
export function walk(root: string, skip: (relative: string) => boolean = isHidden): Listing {
  const tree: Listing = { files: [], folders: [] };
  const visit = (folder: string, prefix: string, linked: readonly string[]): void => {
    tree.folders.push(folder);
    for (const entry of entriesOf(folder)) {
      const [path, relative] = [join(folder, entry.name), prefix + entry.name];
      if (skip(relative)) continue;
      if (entry.isDirectory()) visit(path, `${relative}/`, linked);
      else if (entry.isFile() || (entry.isSymbolicLink() && kindOf(path) === 'file'))
        tree.files.push(relative);
      else if (kindOf(path) === 'folder' && !linked.includes(realpathSync(path))) {
        visit(path, `${relative}/`, [...linked, realpathSync(path)]);
      }
    }
  };
  try {
    visit(root, '', [realpathSync(root)]);
  } catch (failure) {
    const message = `cannot list ${showPath(root)}: ${(failure as Error).message}`;
    throw badInput('unreadable', message, 'name a folder that you may read');
  }
  tree.files.sort();
  return tree;
}
