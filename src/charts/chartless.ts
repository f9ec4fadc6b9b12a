import { isDeepStrictEqual } from 'node:util';
import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { ToolError } from '../diagnostics/failure.js';
import { FIELDS } from '../fields/index.js';
import { readLedger } from '../io/ledger.js';
import { findTool } from '../io/process.js';
import { kindOf } from '../io/read.js';
import { withAt, type Data } from '../kube/path.js';
import type { Job } from '../repo/job.js';
import { effectiveValues } from './fetch/chart-tree.js';
import { openChart, readParts } from './fetch/chart.js';
import { helmOf } from './fetch/tools.js';
import type { Release } from './release.js';
import type { Home } from './source.js';

function wasProbed({ target, folder }: Job, home: Home): boolean {
  if (target.emit !== 'in-place') return readLedger(folder)?.probed === true;
  const declared = (target.helm.paths ?? []).flatMap(({ path }) => [
    path,
    ...FIELDS.map(({ name }) => [...path.slice(0, -1), name]),
  ]);
  const [written, own] = [home.stored(), home.present()].map((values) =>
    declared.reduce((rest: unknown, path) => withAt(rest, path, null), values),
  );
  return !isDeepStrictEqual(written, own);
}

/** Declared paths do without a chart that cannot be had, unless that would take back what probing found. */
export async function needsNoChart(job: Job, release: Release | undefined, home: Home): Promise<boolean> {
  const { run, target, findings } = job;
  const { helm, rules, at } = target;
  if (helm.chart || !helm.paths?.some(({ as }) => !as) || rules.length > 0) return false;
  if (!release) return true;
  if (wasProbed(job, home)) return false;
  try {
    await Promise.all([helmOf(run), openChart(release.chart, run)]);
    return false;
  } catch (failure) {
    if (!(failure instanceof ToolError) || failure.diagnostics[0]?.code === 'tool-crashed') throw failure;
    findings.push(...failure.diagnostics.map((each): Diagnostic => ({ ...each, severity: 'warning', at })));
    return true;
  }
}

/**
 * Declared paths need no helm, and a local chart still has defaults to keep. Output that was found by
 * probing is never replaced in this way, since it would lose the paths that were found.
 */
export async function defaultsWithoutHelm(
  job: Job,
  { chart }: Release,
  home: Home,
): Promise<Data | undefined> {
  const { target, findings } = job;
  const mayDoWithout =
    target.helm.paths?.some(({ as }) => !as) && target.rules.length === 0 && target.emit === 'values';
  if (!mayDoWithout || !('path' in chart) || !kindOf(chart.path) || findTool('helm') || wasProbed(job, home))
    return undefined;
  const message = 'not checked: helm was not found, so only helm.paths are set, and no pod is rendered';
  findings.push(warning('not-checked', message, 'install helm to reach every pod and prove it', target.at));
  return effectiveValues(await readParts(chart.path), {});
}
