import { basename, dirname, join } from 'node:path';
import { FOR_DEPLOYER, POST_RENDER } from '../forms/form.js';
import { readLedger } from '../io/ledger.js';
import { contentStart } from '../yaml/stream.js';
import type { Context } from './context.js';

/** Whether a file, given by its physical path, is one that tolerate wrote. */
export function isGenerated(file: string, context: Context): boolean {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    const listed = context.once(
      ['ledger', folder],
      () => new Set(readLedger(folder, context.files)?.files.map((name) => join(folder, name))),
    );
    if (listed.has(file)) return true;
  }
  return false;
}

/** Whether the comments at the top of a file say that a program writes it, as `flux bootstrap` does. */
export const isWrittenByTool = (text: string): boolean =>
  /do not (?:edit|modify)|generated (?:by|file|from|with)\b|auto-?generated|@generated/i.test(
    text.slice(0, contentStart({ text })),
  );

/** The folder of the component, if this is one for its patches or for one of its deployers. */
export function componentFolderAbove(folder: string): string {
  const own = basename(folder) === POST_RENDER ? dirname(folder) : folder;
  return basename(dirname(own)) === FOR_DEPLOYER ? dirname(dirname(own)) : own;
}

/** Whether a folder, given by its physical path, is one that this spec writes a kustomization or values to. */
export const isOurFolder = (folder: string, context: Context): boolean =>
  [folder, componentFolderAbove(folder)].some((each) => context.outputFolders().has(each));

export const isOurValuesFile = (file: string, context: Context): boolean =>
  basename(file) === 'values.yaml' && isOurFolder(dirname(file), context);
