import { isDeepStrictEqual } from 'node:util';
import { warning } from '../diagnostics/diagnostic.js';
import { ToolError } from '../diagnostics/failure.js';
import { readLedger } from '../io/ledger.js';
import { withAt, type Data } from '../kube/path.js';
import { helmOf, openChart } from './fetch/chart.js';
import type { Release } from './release.js';
import type { Job } from '../repo/job.js';

/** Values that are edited in place: as they stand, and without what earlier runs added. */
export type EditedValues = readonly [written: Data, own: Data];

function wasProbed({ target, folder }: Job, edited: EditedValues | undefined): boolean {
  if (!edited) return readLedger(folder)?.probed === true;
  const declared = (target.helm.paths ?? []).flatMap(({ path }) => [
    path,
    [...path.slice(0, -1), 'nodeSelector'],
  ]);
  const [written, own] = edited.map((values) =>
    declared.reduce((rest: unknown, path) => withAt(rest, path, null), values),
  );
  return !isDeepStrictEqual(written, own);
}

/** Declared paths do without a chart that cannot be had, unless that would take back what probing found. */
export async function needsNoChart(
  job: Job,
  release: Release | undefined,
  edited?: EditedValues,
): Promise<boolean> {
  const { run, target, findings } = job;
  const { helm, rules, at } = target;
  if (helm.chart || !helm.paths?.some(({ as }) => !as) || rules.length > 0) return false;
  if (!release) return true;
  if (wasProbed(job, edited)) return false;
  try {
    await Promise.all([helmOf(run), openChart(release.chart, run)]);
    return false;
  } catch (failure) {
    if (!(failure instanceof ToolError) || failure.diagnostics[0]?.code === 'tool-crashed') throw failure;
    findings.push(...failure.diagnostics.map(({ code, message, fix }) => warning(code, message, fix, at)));
    return true;
  }
}
