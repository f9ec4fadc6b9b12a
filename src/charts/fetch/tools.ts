import { type Helm, openHelm } from '../../io/helm.js';
import { Scratch } from '../../io/scratch.js';
import type { Context } from '../../repo/context.js';

export const helmOf = (context: Context): Promise<Helm> =>
  context.lasting(['helm'], () => openHelm(context.offline));

/** A temporary folder that lasts as long as the run. */
export function newScratch(context: Context): Scratch {
  const scratch = new Scratch();
  context.defer(scratch.remove);
  return scratch;
}
