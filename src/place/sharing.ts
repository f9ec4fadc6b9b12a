// One output often serves several deployers. Where it cannot, each gets its own.

import { badInput, type InputError } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { showPath } from '../io/paths.js';
import { addTo, groupsOf } from '../kube/memo.js';
import type { Deployer } from '../repo/deployer.js';
import { ownFolderOf } from '../repo/deployers.js';
import type { Job } from '../repo/job.js';
import { lineOf } from '../repo/wiring.js';
import type { Delivery, Planned } from './delivery.js';

function conflict(job: Job, members: readonly Delivery[], cause: string): InputError {
  const { route, target, folder } = job;
  const deployers = [...new Set(members.flatMap(({ deployer }) => deployer ?? []))];
  const names = [...new Set(members.map(({ name }) => name))];
  const message = `these cannot share one output, since they ${cause}: ${listed(names, 10)}`;
  if (deployers.length < 2) {
    const fix =
      'give each its own values file: make an environment for each, with a "helm" source that lists its values, and list the generated file in its valueFiles';
    return badInput('deployers-differ', message, fix, target.at);
  }
  const lines = deployers.map((deployer) =>
    lineOf(route.wiringInto({ ...job, folder: ownFolderOf(job, deployer) }, deployer)),
  );
  const first = route.editsSource
    ? 'use "emit: component", which writes a separate output for each'
    : `remove ${showPath(folder)} from the kustomization that lists it. A separate output is then written for each`;
  return badInput('deployers-differ', message, [`${first}. Then:`, ...lines].join('\n'), target.at);
}

/** The deliveries, by the folder that serves them. Those that list no output yet get their own once any must. */
export async function outcomesByFolder(
  job: Job,
  deliveries: readonly Delivery[],
  planned: Planned,
): Promise<Map<string, [Delivery[], object]>> {
  const shared = deliveries.filter((each) => each.job.folder === job.folder);
  const wired = shared.filter(({ takesOutput }) => takesOutput);
  const groups = groupsOf(
    deliveries.filter((each) => !shared.includes(each)),
    (each) => each.job.folder,
  );
  const together = wired.length > 0 ? wired : groups.size > 0 ? [] : shared;
  const joint = together.length > 0 ? await planned.reconcile(together, true) : '';
  const outcomes = new Map<string, [Delivery[], object]>();
  if (typeof joint !== 'string') outcomes.set(job.folder, [together, joint]);
  else if (wired.length > 0 || shared.some(({ deployer }) => !deployer)) throw conflict(job, together, joint);
  else for (const each of shared) addTo(groups, ownFolderOf(job, each.deployer as Deployer), each);
  for (const [folder, members] of groups) {
    const outcome = await planned.reconcile(members, false);
    if (typeof outcome === 'string') throw conflict(job, members, outcome);
    outcomes.set(folder, [members, outcome]);
  }
  return outcomes;
}
