import { basename, dirname } from 'node:path';
import { listed } from '../../diagnostics/format.js';
import { showPath } from '../../io/paths.js';
import { isAnswer } from '../../repo/deployer.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { treeOf } from '../../repo/tree.js';
import type { Wiring } from '../../repo/wiring.js';
import type { Target } from '../../spec/model.js';
import { nameOfTarget } from '../jobs.js';
import type { Run } from '../run.js';

/** One list cannot hold the output of two environments: both would apply to each. */
export function sharedWith({ spec }: Run, target: Target): string | undefined {
  const placeOf = ({ source, helm, via }: Target): string =>
    JSON.stringify([
      source.paths.map(({ path }) => path),
      source.name,
      helm.values.map(({ path }) => path),
      via?.path,
    ]);
  const isTwin = (each: Target): boolean =>
    placeOf(each) === placeOf(target) &&
    (each.component === target.component || each.source.environment !== target.source.environment);
  // Policies choose their own pods, so any number may share a cluster.
  const twins = target.source.settings ? [] : spec.targets.filter(isTwin);
  if (twins.length < 2) return undefined;
  return `${listed(twins.map(nameOfTarget))} would all be wired in there, and each would apply to the others. Give each its own "via", or wire it in by hand`;
}

/** What Kustomize says, where a kustomization that builds without our output does not with it. */
export async function brokenBuild(
  run: Run,
  { wires }: Wiring,
  output: readonly [string, string][],
): Promise<string | undefined> {
  const file = wires.find((wire) => KUSTOMIZATION_NAMES.includes(basename(wire.file)))?.file;
  if (!file) return undefined;
  const bundle = { path: dirname(file) };
  try {
    const { failure } = await treeOf(run, 'nothing').with(output).build(bundle);
    if (failure === undefined || (await treeOf(run, 'output').build(bundle)).failure !== undefined)
      return undefined;
    return `with that edit, kustomize cannot build ${showPath(bundle.path)}:\n${failure}`;
  } catch (failure) {
    // Plain manifests need no kustomize, so it may be missing.
    if (isAnswer(failure)) return undefined;
    throw failure;
  }
}
