import { listKeyOf, type FormName } from '../../forms/form.js';
import { below, isBelow, type Repo } from '../repo.js';
import type { Proposal } from './candidate.js';
import type { Root } from './survey.js';

/** A name in a folder that nothing of the user's has. */
export function freeFolder(repo: Repo, parent: string, name: string, part = '.'): string {
  const folder = below(parent, name);
  const isTaken =
    repo.kindOf(folder) !== undefined &&
    ![...repo.generated].some((each) => each === folder || isBelow(each, folder));
  return isTaken || repo.reserved.has(below(folder, part))
    ? freeFolder(repo, parent, `${name}-generated`, part)
    : folder;
}

/** A Component or a transformer inside the deployed folder, since a repo may ship no other. `verify` fails until it is listed. */
export function asComponent(
  repo: Repo,
  { top }: Root,
  source: Proposal['settings'],
  part = '.',
  emit: FormName = 'component',
): Proposal {
  const output = below(freeFolder(repo, top.folder, 'tolerations', part), part);
  const entry = top.folder === '.' ? output : output.slice(top.folder.length + 1);
  return {
    settings: { ...source, emit, output, via: top.folder },
    isWirable: true,
    step: `add "${entry}" to the ${listKeyOf(emit)} of ${top.file}`,
  };
}

/** Where a kustomization above a deployed one can stand, and be shipped with it. */
export const folderBeside = (repo: Repo, folder: string): string =>
  freeFolder(repo, below(folder, '..'), `${repo.titleOf(folder)}-tolerations`);
