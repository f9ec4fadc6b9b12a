import type { Route } from '../repo/job.js';
import { COMPONENT } from './component.js';

/** Marked edits of the user's own files. */
export const IN_PLACE: Route = {
  name: 'in-place',
  editsSource: true,
  write: (changes) => ({ edits: changes.edits() }),
  wiring: () => [],
  // An edit reaches every deployer of its file, so one that needs something else would take a Component.
  wiringInto: COMPONENT.wiringInto,
};
