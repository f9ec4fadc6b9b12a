import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { commitOf, ownBranchesOf, writeCommit } from '../io/revision.js';
import { describe } from '../kube/workload.js';
import { newScratch } from './context.js';
import { unread } from './field-table.js';
import type { Checkout } from './mirrors.js';
import type { Resource } from './objects.js';
import { Repository } from './repository.js';

const USUAL_BRANCHES = ['', 'HEAD', 'main', 'master'];
const TAG_OR_COMMIT = /^(?:refs\/tags\/|[0-9a-f]{7,40}$|[<>=~^\s]*v?\d+(?:\.|$)|\*$)/;

/** Whether a change in this checkout is on its way to a revision: a default branch, this one, or the only one that deployers name. */
export function isMainLine(
  revision = '',
  { root, context }: Repository,
  named: readonly string[] = [],
): boolean {
  const branch = revision.replace(/^refs\/heads\//, '');
  if (USUAL_BRANCHES.includes(branch) || /\{\{|\$\{/.test(branch)) return true;
  const isOnlyOne = named.length > 0 && named.every((each) => each === revision);
  return context.once(['main line', root, branch, isOnlyOne], () => {
    if (ownBranchesOf(root).includes(branch)) return true;
    return isOnlyOne && !TAG_OR_COMMIT.test(revision) && !commitOf(root, `refs/tags/${revision}`);
  });
}

/** A copy of this repository at a revision. Undefined where the clone lacks that. */
export const checkoutAt = (revision: string, { root, context }: Repository): Checkout | undefined =>
  context.lasting(['revision', root, revision], () => {
    const commit =
      commitOf(root, `refs/remotes/origin/${revision.replace(/^refs\/heads\//, '')}`) ??
      commitOf(root, revision);
    if (!commit) return undefined;
    const scratch = newScratch(context);
    writeCommit(root, commit, scratch);
    return { folder: scratch.folder };
  });

export const pinnedAt = (resource: Resource, revision: string): Diagnostic =>
  unread(
    `${describe(resource)} deploys the revision ${revision}, which is not this checkout, and does not have its changes`,
    `point it at a revision that has the generated changes. If ${revision} is a tag or a branch that this clone lacks, fetch it`,
    resource.at,
  );
