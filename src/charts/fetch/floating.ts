import { type Diagnostic, holding, warning } from '../../diagnostics/diagnostic.js';
import type { ChartReference } from '../release.js';
import { floats, wantedOf } from './address.js';
import type { Wanted } from './wanted.js';

function floatingOf(name: string, wanted: Wanted): string | undefined {
  if (!floats(wanted)) return undefined;
  if (wanted.tag) return `the tag "${wanted.tag}" of ${name} can move`;
  return wanted.version ? `the version "${wanted.version}" of ${name} is a range` : `${name} has no version`;
}

/** Why the chart that is pulled can change with no commit, if it can. */
const whyItFloats = (chart: ChartReference): string | undefined =>
  'path' in chart || chart.name.endsWith('.tgz') ? undefined : floatingOf(chart.name, wantedOf(chart));

export function versionWarnings(chart: ChartReference): Diagnostic[] {
  const why = whyItFloats(chart);
  const message = `${why}, so the chart that is deployed may not be the one that tolerate rendered`;
  const fix = 'pin an exact version, or run "tolerate generate --check" on a schedule';
  return why ? [warning('version-range', message, fix, chart.at)] : [];
}

/** Our patches test what they are applied to, so that they never drop what a newer chart adds. */
export function floatingPatchWarnings(chart: ChartReference, workloads: string): Diagnostic[] {
  const why = chart.deployed ? floatingOf('the chart', chart.deployed) : whyItFloats(chart);
  const message = `${why}, and a new release of the chart can make the patch for ${workloads} fail, and the deploy with it`;
  const fix = 'pin an exact version, or give the pod a workload rule with "skip: true"';
  return why ? [holding(warning('patch-on-range', message, fix, chart.at))] : [];
}
