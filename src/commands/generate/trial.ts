// Nothing is written before the judge of `verify` has seen the repository as it would be.

import { basename, dirname } from 'node:path';
import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail, ToolError } from '../../diagnostics/failure.js';
import { showPath } from '../../io/paths.js';
import { findingsOf } from '../../prove/compare.js';
import { byWorkload } from '../../prove/rendering.js';
import { isAnswer } from '../../repo/deployer.js';
import type { Job } from '../../repo/job.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { treeOf } from '../../repo/tree.js';
import type { Wiring } from '../../repo/wiring.js';
import { about, type Done } from '../jobs.js';
import type { Fault } from './attempts.js';

/** People also build the kustomization that gets an edit by itself, as a check in CI does. */
async function brokenFolders({ run, target }: Job, made: readonly Wiring[]): Promise<Diagnostic[]> {
  const edited = made
    .flatMap(({ wires }) => wires.map(({ file }) => file))
    .filter((file) => KUSTOMIZATION_NAMES.includes(basename(file)));
  const broken = await allOrFail(
    [...new Set(edited.map(dirname))].map(async (path) => {
      const { failure } = await treeOf(run, 'nothing').build({ path });
      if (failure === undefined || (await treeOf(run, 'output').build({ path })).failure !== undefined)
        return [];
      return error(
        'build-failed',
        `kustomize cannot build ${showPath(path)}:\n${failure}`,
        'choose another "emit"',
        target.at,
      );
    }),
  );
  return broken.flat();
}

async function tryOut(
  { job, planned }: Done<unknown>,
  made: readonly Wiring[],
  isWired: boolean,
): Promise<Fault | undefined> {
  const { target, findings } = job;
  const known = new Set(findings);
  const renderings = (await planned.render()) ?? [];
  const failedBuilds = [...findings, ...(planned.findings?.() ?? [])].filter(
    (each) => !known.has(each) && ['build-failed', 'render-failed'].includes(each.code),
  );
  const wrong = renderings
    .flatMap(({ comparisons }) => comparisons)
    .filter((each) => each.isSuspect ?? (each.differences.length > 0 && !each.isUnreachable));
  const errors = byWorkload(renderings).flatMap((each) =>
    each.isUnreachable ? [] : findingsOf(each, target),
  );
  const losses = wrong.some(({ losesEntry }) => losesEntry)
    ? errors.filter(({ code }) => code === 'lost')
    : [];
  const harm = [...failedBuilds, ...losses, ...(await brokenFolders(job, made))];
  const fix =
    'nothing was written. Use "emit: auto", which tries each form, or move the patch that is in the way';
  if (harm.length > 0)
    return {
      errors: about(
        target,
        harm.map((each) => ({ ...each, fix })),
      ),
    };
  const short = wrong.length + (isWired ? 0 : planned.plans.length + 1);
  return target.routes && short > 0 ? { errors: about(target, errors), short } : undefined;
}

/** Undefined where a target's output is right. Only a form that we chose is also faulted for pods that it does not reach. */
export const faultOf = (
  finished: Done<unknown>,
  made: readonly Wiring[],
  isWired: boolean,
): Promise<Fault | undefined> =>
  tryOut(finished, made, isWired).catch((failure: unknown) => {
    // Plain manifests need no kustomize, so it may be missing. Our own choice must not depend on that.
    if (!isAnswer(failure) || (finished.job.target.routes && failure instanceof ToolError)) throw failure;
    return finished.job.target.routes && { errors: failure.diagnostics };
  });
