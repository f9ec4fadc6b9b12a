// Nothing is written before the judge of `verify` has seen the repository as it would be.

import { basename, dirname, join } from 'node:path';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { allOrFail, ToolError } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import type { Emitted } from '../../place/delivery.js';
import { renderAll } from '../../place/pipeline.js';
import { findingsOf } from '../../prove/compare.js';
import { byWorkload } from '../../prove/rendering.js';
import { buildDeployer, type Deployer, isAnswer } from '../../repo/deployer.js';
import type { Bundle } from '../../repo/graph.js';
import { bareTreeOf, type Job } from '../../repo/job.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { type Tree, treeOf } from '../../repo/tree.js';
import type { Wiring } from '../../repo/wiring.js';
import { canMark } from '../../yaml/edit/index.js';
import { about, type Done } from '../jobs.js';
import type { Fault } from './attempts.js';

/** The kustomizations that get an edit. People also build those by themselves, as a check in CI does. */
const foldersOf = (made: readonly Wiring[]): Bundle[] =>
  [
    ...new Set(
      made.flatMap(({ wires }) =>
        wires.flatMap(({ file }) => (KUSTOMIZATION_NAMES.includes(basename(file)) ? dirname(file) : [])),
      ),
    ),
  ].map((path) => ({ path }));

/** What kustomize says of those that build without our output, and not in a tree. */
async function brokenIn(tree: Tree, bundles: readonly Bundle[]): Promise<[Bundle, string][]> {
  const ofOne = async (bundle: Bundle): Promise<[Bundle, string][]> => {
    const { failure } = await tree.build(bundle);
    return failure === undefined || (await treeOf(tree.context, 'output').build(bundle)).failure !== undefined
      ? []
      : [[bundle, failure]];
  };
  return (await allOrFail(bundles.map(ofOne))).flat();
}

/** Whether the builds that fail would work with the output of this target alone. */
async function worksAlone(
  { job: { run, folder }, result }: Done<Emitted>,
  bundles: readonly Bundle[],
): Promise<boolean> {
  const failing = (await brokenIn(treeOf(run, 'nothing'), bundles)).map(([bundle]) => bundle);
  const own = [...(result.files ?? [])].map(
    ([name, text]) => [join(physicalPath(folder), name), text] as const,
  );
  return failing.length > 0 && (await brokenIn(treeOf(run, 'output').with(own), failing)).length === 0;
}

/** The errors of the builds that our output breaks. One that fails without it too, as for want of a plugin, is not our doing. */
async function brokenByUs(
  job: Job,
  failed: readonly Diagnostic[],
  deployers: readonly Deployer[],
  folders: readonly Bundle[],
): Promise<Diagnostic[]> {
  const { run, target } = job;
  const without = bareTreeOf(job);
  const excused = await allOrFail(
    (failed.length > 0 ? deployers : []).map(async (each) =>
      (await buildDeployer(each, without)).failure === undefined ? '' : each.name,
    ),
  );
  return [
    ...failed.filter((each) => !each.deployers?.some((name) => excused.includes(name))),
    ...(await brokenIn(treeOf(run, 'nothing'), folders)).map(([{ path }, failure]) =>
      error('build-failed', `kustomize cannot build ${showPath(path)}:\n${failure}`, '', target.at),
    ),
  ];
}

async function tryOut(
  finished: Done<Emitted>,
  made: readonly Wiring[],
  isWired: boolean,
): Promise<Fault | undefined> {
  const { job, planned } = finished;
  const { target, findings } = job;
  const known = new Set(findings);
  const renderings = (await renderAll(job, planned)) ?? [];
  const failed = [...findings, ...(planned.findings?.() ?? [])].filter(
    (each) => !known.has(each) && each.code === 'build-failed',
  );
  const deployers = renderings.flatMap(({ deployer }) => (deployer && !deployer.isOpaque ? deployer : []));
  const broken = await brokenByUs(job, failed, deployers, foldersOf(made));
  const wrong = renderings
    .flatMap(({ comparisons }) => comparisons)
    .filter((each) => each.isSuspect ?? (each.differences.length > 0 && !each.isUnreachable));
  const errors = byWorkload(renderings).flatMap((each) =>
    each.isUnreachable ? [] : findingsOf(each, target),
  );
  const losses = wrong.some(({ losesEntry }) => losesEntry)
    ? errors.filter(({ code }) => code === 'lost')
    : [];
  if (broken.length + losses.length > 0) {
    const fix = `${target.routes ? 'move' : 'use "emit: auto", which tries each form, or move'} the patch that is in the way`;
    const mayBeOthers = broken.length > 0 && (await worksAlone(finished, [...deployers, ...foldersOf(made)]));
    return {
      errors: about(
        target,
        [...broken, ...losses].map((each) => ({ ...each, fix })),
      ),
      mayBeOthers,
    };
  }
  // An edit that cannot be marked cannot be withdrawn, so any other form that is right comes first.
  const isForGood = finished.result.edits?.some(
    ({ path, text }) => job.run.files.changeAt(path) && !canMark({ text, file: path, line: 1 }),
  );
  const short = wrong.length + (isForGood ? 1 : 0) + (isWired ? 0 : planned.plans.length + 1);
  return target.routes && short > 0 ? { errors: about(target, errors), short } : undefined;
}

/** Undefined where a target's output is right. Only a form that we chose is also faulted for pods that it does not reach. */
export const faultOf = (
  finished: Done<Emitted>,
  made: readonly Wiring[],
  isWired: boolean,
): Promise<Fault | undefined> =>
  tryOut(finished, made, isWired).catch((failure: unknown) => {
    // Plain manifests need no kustomize, so it may be missing. Our own choice must not depend on that.
    if (!isAnswer(failure) || (finished.job.target.routes && failure instanceof ToolError)) throw failure;
    return finished.job.target.routes && { errors: failure.diagnostics };
  });
