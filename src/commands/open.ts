import { join } from 'node:path';
import { Files } from '../io/files.js';
import { LEDGER } from '../io/ledger.js';
import { kindOf } from '../io/read.js';
import type { Spec } from '../spec/model.js';
import { DEFAULT_SPEC, loadSpec } from './load-spec.js';
import { Run, type SpecOptions } from './run.js';

/** Gives each target the place that is in use, and with `emit: auto` the route. */
function withPlacesInUse(run: Run): Run {
  for (const target of run.spec.targets) {
    const places = run.placesOf(target, run.spec.output);
    const [usual, other] = places.map((folder) => kindOf(join(folder, LEDGER)));
    target.isMoved = !usual && other !== undefined;
    target.emit = run.routeInUse(target) ?? target.emit;
  }
  return run;
}

/**
 * Uses a run on the files as they are on disk, with a target for each unit that is selected. `adapt` changes the spec
 * before anything is read for it.
 */
export async function withRun<T>(
  options: SpecOptions,
  use: (run: Run) => Promise<T>,
  adapt?: (spec: Spec) => Promise<void> | void,
): Promise<T> {
  const files = new Files();
  const spec = await loadSpec(options.spec ?? DEFAULT_SPEC, options.text, files);
  await adapt?.(spec);
  if (spec.selectors?.[0] ?? spec.deploy?.[0]) {
    const { Scout } = await import('./select/scout.js');
    const scout = new Scout(spec, files, { ...options, env: undefined, component: undefined });
    withPlacesInUse(scout);
    spec.targets = [...spec.targets, ...(await scout.perform(() => scout.selected()))];
  }
  const run = withPlacesInUse(new Run(spec, files, options));
  return run.perform(() => use(run));
}
