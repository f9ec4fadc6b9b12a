import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { toolFailure } from '../diagnostics/failure.js';
import { askGit, runGit } from './git.js';
import { isWithin } from './paths.js';
import { Scratch, writing } from './scratch.js';

const lineOf = (top: string, ...args: string[]): string | undefined =>
  runGit(top, args)?.toString().trim() || undefined;

/** Undefined where the repository has no such commit. */
export const commitOf = (top: string, revision: string): string | undefined =>
  lineOf(top, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`);

/** The branch that is checked out, and the default one of the remote. */
export const ownBranchesOf = (top: string): string[] =>
  ['HEAD', 'refs/remotes/origin/HEAD']
    .flatMap((name) => lineOf(top, 'symbolic-ref', '--quiet', name) ?? [])
    .map((ref) => ref.replace(/^refs\/(?:heads|remotes\/origin)\//, ''));

/** Writes the files of a commit to a scratch folder. Git's own checkout would run filters, which are commands. */
export function writeCommit(top: string, commit: string, scratch: Scratch): void {
  const entries = (askGit(top, ['ls-tree', '-r', '-z', commit]) ?? []).flatMap((line) => {
    const [, mode, hash = '', name = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(line) ?? [];
    return mode && isWithin(join(scratch.folder, name), scratch.folder) && !/(?:^|\/)\.git\//i.test(name)
      ? { mode, hash, name }
      : [];
  });
  const bytes = runGit(top, ['cat-file', '--batch'], entries.map(({ hash }) => `${hash}\n`).join(''));
  if (!bytes)
    throw toolFailure(
      'tool-failed',
      `git cannot read the commit ${commit}`,
      'fetch that commit with all its files, since the clone may be shallow or partial',
    );
  const links: [target: string, name: string][] = [];
  let offset = 0;
  for (const { mode, name } of entries) {
    const start = bytes.indexOf('\n', offset) + 1;
    offset = start + Number(bytes.toString('utf8', offset, start).split(' ')[2]) + 1;
    const content = bytes.subarray(start, offset - 1);
    if (mode === '120000') links.push([content.toString(), join(scratch.folder, name)]);
    else scratch.write(name, content);
  }
  // Last, so that nothing is written through one.
  for (const [, path] of links) mkdirSync(dirname(path), { recursive: true });
  for (const [target, path] of links) writing(() => symlinkSync(target, path));
}

/** Makes a scratch folder a work tree of the same repository, whose remotes and tags tell what deployers take. */
export function linkGitFolder(top: string, scratch: Scratch): void {
  const folder = lineOf(top, 'rev-parse', '--absolute-git-dir') ?? join(top, '.git');
  writing(() => symlinkSync(folder, join(scratch.folder, '.git')));
}
