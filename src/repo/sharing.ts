// One output often serves several deployers. Where it cannot, each gets its own.

import { warning } from '../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import type { OutputFiles } from '../forms/layout.js';
import { posixRelative, showPath } from '../io/paths.js';
import { addTo } from '../kube/memo.js';
import type { Deployer } from './deployer.js';
import { ownFolderOf } from './deployers.js';
import type { Job } from './job.js';
import { wiringInto } from './wiring-places.js';
import { lineOf, type Wiring } from './wiring.js';

/** A source as one deployer has it. The folder of its job is that of the output which it takes. */
export interface Taker {
  job: Job;
  /** Absent for the source as it is written. */
  deployer?: Deployer;
}

/** How the takers of one kind of source come to an output. */
export interface Sharing<Each extends Taker, Outcome extends object> {
  takesOutput(taker: Each): boolean;
  nameOf(taker: Each): string;
  /** The one outcome that serves them all, or else what they differ in. */
  reconcile(takers: readonly Each[], isShared: boolean): Promise<Outcome | string>;
}

function conflict(job: Job, takers: readonly Taker[], all: readonly string[], cause: string): InputError {
  const { emit, at } = job.target;
  const deployers = [...new Set(takers.flatMap(({ deployer }) => deployer ?? []))];
  const names = [...new Set(all)];
  const message = `these cannot share one output, since they ${cause}: ${listed(names, 10)}`;
  if (deployers.length < 2) {
    const fix =
      'give each its own values file: make an environment for each, with a "helm" source that lists its values, and list the generated file in its valueFiles';
    return badInput('deployers-differ', message, fix, at);
  }
  const as = { ...job, target: { ...job.target, emit: emit === 'in-place' ? ('component' as const) : emit } };
  const lines = deployers.map((deployer) =>
    lineOf(wiringInto({ ...as, folder: ownFolderOf(job, deployer) }, deployer)),
  );
  const first =
    emit === 'in-place'
      ? 'use "emit: component", which writes a separate output for each'
      : `remove ${showPath(job.folder)} from the kustomization that lists it. A separate output is then written for each`;
  return badInput('deployers-differ', message, [`${first}. Then:`, ...lines].join('\n'), at);
}

/** The takers, by the folder that serves them. Those that list no output yet get their own once any must. */
export async function outcomesByFolder<Each extends Taker, Outcome extends object>(
  job: Job,
  takers: readonly Each[],
  { takesOutput, nameOf, reconcile }: Sharing<Each, Outcome>,
): Promise<Map<string, [Each[], Outcome]>> {
  const shared = takers.filter((taker) => taker.job.folder === job.folder);
  const wired = shared.filter(takesOutput);
  const groups = new Map<string, Each[]>();
  for (const taker of takers) if (!shared.includes(taker)) addTo(groups, taker.job.folder, taker);
  const together = wired.length > 0 ? wired : groups.size > 0 ? [] : shared;
  const joint = together.length > 0 ? await reconcile(together, true) : '';
  const maySplit = wired.length === 0 && shared.every(({ deployer }) => deployer);
  if (typeof joint === 'string' && !maySplit) throw conflict(job, together, together.map(nameOf), joint);

  const outcomes = new Map<string, [Each[], Outcome]>(
    typeof joint === 'string' ? [] : [[job.folder, [together, joint]]],
  );
  if (typeof joint === 'string')
    for (const taker of shared) addTo(groups, ownFolderOf(job, taker.deployer as Deployer), taker);
  for (const [folder, members] of groups) {
    const outcome = await reconcile(members, false);
    if (typeof outcome === 'string') throw conflict(job, members, members.map(nameOf), outcome);
    outcomes.set(folder, [members, outcome]);
  }
  return outcomes;
}

/** The files of one outcome, by their paths from the component's folder. */
export function filesIn(job: Job, folder: string, files: OutputFiles): [string, string][] {
  const prefix = folder === job.folder ? '' : `${posixRelative(job.folder, folder)}/`;
  return [...files].map(([name, text]) => [prefix + name, text]);
}

/** The wiring of a deployer that cannot share the output, and does not take its own yet. */
export function wiringApart(job: Job, folder: string, deployer: Deployer): Wiring {
  const wiring = wiringInto({ ...job, folder }, deployer);
  const message = `${deployer.name} cannot share one output with the other deployers, so it has its own in ${showPath(folder)}`;
  job.findings.push(warning('one-for-each', message, lineOf(wiring), job.target.at));
  return wiring;
}
