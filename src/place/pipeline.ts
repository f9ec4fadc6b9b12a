import { allOrFail, isToolMissing } from '../diagnostics/failure.js';
import { Layout } from '../forms/layout.js';
import { posixRelative } from '../io/paths.js';
import { asksNothing } from '../plan/plan.js';
import { type Rendering, unreadAmong, weighed, withUnfilled } from '../prove/rendering.js';
import { isOrphan } from '../repo/deployer.js';
import type { Job } from '../repo/job.js';
import { distinctWirings, type Wiring } from '../repo/wiring.js';
import { patchesInto } from '../routes/places.js';
import type { Delivery, Emitted, Planned } from './delivery.js';
import { outcomesByFolder } from './sharing.js';

// The one way from a plan to its output, and from the files to a verdict, whatever the source.

export interface Placed extends Emitted {
  /** What is left to do for the files to be deployed. */
  wiring(): Promise<Wiring[]>;
}

/** Whether a target asks for nothing, and so leaves no file. A command may name the output of one that stands among others. */
export const needsNoFiles = ({ run, target, route }: Job): boolean =>
  asksNothing(target) &&
  !target.keepsFiles &&
  (route.listKey !== undefined || target.routes !== undefined || run.spec.targets.every(asksNothing));

/** Makes the output in memory: one for all deployers, or where they cannot share it and the route allows, one for each. */
export async function emitOutput(job: Job, planned: Planned, layout: Layout): Promise<Placed> {
  const served = await planned.served();
  const emitted: Emitted = {};
  const apart = new Map<Delivery, Wiring>();
  for (const [folder, [members, outcome]] of await outcomesByFolder(job, served, planned)) {
    const { files, repeats = [], ...rest } = await planned.write(members, outcome, layout);
    Object.assign(emitted, rest, { repeats: [...(emitted.repeats ?? []), ...repeats] });
    const prefix = folder === job.folder ? '' : `${posixRelative(job.folder, folder)}/`;
    for (const [name, text] of files ?? []) (emitted.files ??= new Map()).set(prefix + name, text);
    for (const each of members) {
      if (!each.deployer || each.job.folder === folder) continue;
      apart.set(each, each.wiringApart?.(folder) ?? job.route.wiringInto({ ...job, folder }, each.deployer));
    }
  }
  if (needsNoFiles(job)) return { edits: emitted.edits, wiring: async () => [] };
  const wiring = async (): Promise<Wiring[]> =>
    distinctWirings((await allOrFail(served.map(async (each) => apart.get(each) ?? each.wiring()))).flat());
  return { ...emitted, wiring };
}

/**
 * Builds the files as they stand with the real tools, once for each way in which the source is deployed. Undefined
 * where no pod can be seen.
 */
export async function renderAll(job: Job, planned: Planned): Promise<Rendering[] | undefined> {
  const { own, deployed, unread, assumed } = await planned.judged();
  const checkAll = async (some: readonly Delivery[]): Promise<Rendering[]> =>
    (await allOrFail(some.map((each) => each.check()))).flatMap((each) => each ?? []);
  const direct = await checkAll(own);
  const ofOutput = direct.flatMap(({ comparisons }) => comparisons);
  const faulty = new Set(ofOutput.flatMap(({ plan, differences }) => (differences[0] ? plan : [])));
  // What is wrong with the output itself is said once.
  const built = (await checkAll(deployed)).map((each) => ({
    ...each,
    comparisons: each.comparisons.map((one) => (faulty.has(one.plan) ? { ...one, differences: [] } : one)),
  }));
  const isReached = built.some(({ deployer, comparisons }) => !isOrphan(deployer) && comparisons[0]);
  const notes = [...unread, ...(isReached ? [] : [...assumed, ...(job.target.selected?.doubts ?? [])])];
  job.findings.push(...notes);
  if (direct.length + built.length === 0) return undefined;
  const final = isReached ? built : [...direct, ...built];
  const undeployed = isReached ? direct.map((each) => ({ ...each, manifests: undefined })) : [];
  return [...undeployed, ...(await allOrFail(final.map((each) => withUnfilled(job, each))))].map((each) =>
    weighed(job, { ...each, unread: [...(each.unread ?? []), ...unreadAmong(notes)] }),
  );
}

/** Judges the output by itself. Undefined where no pod can be seen, or plain manifests would need a tool that is missing. */
export async function renderAlone(planned: Planned): Promise<Rendering[] | undefined> {
  const checkOne = async (each: Delivery): Promise<Rendering | undefined> =>
    each.checkAlone?.() ??
    each.check().catch((failure: unknown) => (isToolMissing(failure) ? undefined : Promise.reject(failure)));
  const renderings = (await allOrFail((await planned.served()).map(checkOne))).flatMap((each) => each ?? []);
  return renderings.length > 0 ? renderings : undefined;
}

/** With the output in place, the patches by which each deployer puts back what its own patches take out. */
export async function topUpsOf(job: Job, planned: Planned): Promise<Wiring[]> {
  const ofOne = async ({ deployer, topUps, takesOutput }: Delivery): Promise<Wiring[]> =>
    deployer && topUps && takesOutput ? patchesInto(job, deployer, await topUps()) : [];
  return distinctWirings((await allOrFail((await planned.judged()).deployed.map(ofOne))).flat());
}
