import { join } from 'node:path';
import { badInput, toolFailure } from '../../diagnostics/failure.js';
import { runGit } from '../../io/git.js';
import { physicalPath, posixRelative, showPath, workTreeOf } from '../../io/paths.js';
import { findTool } from '../../io/process.js';
import { kindOf } from '../../io/read.js';
import { commitOf, linkGitFolder, writeCommit } from '../../io/revision.js';
import { withScratch } from '../../io/scratch.js';
import { escapeRegExp } from '../../kube/path.js';
import type { Spec } from '../../spec/model.js';

/** A copy of the repository at a revision. */
interface RevisionCopy {
  /** Where a path of the working tree is in the copy. */
  pathOf(path: string): string;
  /** A text with the paths of the copy spelled as those of the working tree. */
  asHere(text: string): string;
}

function commitAt(top: string, revision: string): string {
  const commit = commitOf(top, revision);
  if (commit) return commit;
  const isShallow = runGit(top, ['rev-parse', '--is-shallow-repository'])?.toString().trim() === 'true';
  const fix = isShallow
    ? 'run "git fetch --unshallow", or give actions/checkout "fetch-depth: 0"'
    : commitOf(top, 'HEAD')
      ? 'name a commit, a tag or a branch, such as origin/main. If it is on the remote, fetch it'
      : 'commit the files first';
  const place = isShallow ? 'shallow clone' : 'repository';
  throw badInput('usage', `there is no revision "${revision}" in this ${place}`, fix);
}

/** Neither the working tree nor the index is touched. */
export function withRevision<T>(
  folder: string,
  revision: string,
  use: (copy: RevisionCopy) => Promise<T>,
): Promise<T> {
  const top = workTreeOf(physicalPath(folder));
  if (!top) {
    const message = `${physicalPath(folder)} is not in a Git repository, so there is no revision to compare with`;
    throw badInput('usage', message, 'run this in a clone, or run "git init" and commit the files');
  }
  if (!findTool('git')) throw toolFailure('tool-missing', 'git is needed to read a revision', 'install git');
  const commit = commitAt(top, revision);
  return withScratch((scratch) => {
    writeCommit(top, commit, scratch);
    linkGitFolder(top, scratch);
    const spellings = [showPath(scratch.folder), scratch.folder].map(escapeRegExp).join('|');
    const inCopy = new RegExp(`(${spellings})([^\\s"\\\\]*)`, 'g');
    return use({
      pathOf: (path) => join(scratch.folder, posixRelative(top, physicalPath(path))),
      asHere: (text) =>
        text.replace(inCopy, (_, start: string, rest: string) =>
          start === scratch.folder ? top + rest : showPath(top + rest),
        ),
    });
  });
}

/** A mirror outside the repository is not in the copy, and one that is new may be needed for it too. */
export function addMirrors(copy: Spec, { mirrors = [] }: Spec): void {
  const own = (copy.mirrors ?? []).filter(({ folder }) => !folder || kindOf(folder));
  copy.mirrors = [...own, ...mirrors.filter(({ prefix }) => own.every((each) => each.prefix !== prefix))];
}
