import { resolve } from 'node:path';
import { versionWarnings } from '../charts/fetch/floating.js';
import { openProbe, type ReleaseProbe } from '../charts/probe/probe.js';
import { readValuesFile, type Release, releaseOf } from '../charts/release.js';
import { brokenPathNotices } from '../charts/solve/findings.js';
import { inspectChart } from '../charts/solve/inspection.js';
import { settingFindings, unexplained } from '../charts/solve/settings/findings.js';
import { type Settled, solveWithSettings } from '../charts/solve/settings/index.js';
import { warning } from '../diagnostics/diagnostic.js';
import { valueIn } from '../fields/field.js';
import { TOLERATIONS } from '../fields/tolerations/index.js';
import { isOffline } from '../io/offline.js';
import { formatPath } from '../kube/path.js';
import { describe } from '../kube/workload.js';
import { planner } from '../plan/plan.js';
import { treeOf } from '../repo/tree.js';
import { Workspace } from '../repo/workspace.js';
import type { InspectReport } from '../reports/model.js';
import { knownKinds } from '../sources/index.js';
import { reported } from './reported.js';

export interface InspectOptions {
  /** A folder, a .tgz, an oci:// reference, or a name beside `repo`. */
  chart: string;
  repo?: string;
  version?: string;
  /** Values files, in the order that helm gets them. */
  values?: readonly string[];
  /** Default: release-name, as for `helm template`. */
  release?: string;
  /** Default: default. */
  namespace?: string;
  /** Default: 1.34.0. */
  kubeVersion?: string;
  apiVersions?: string[];
  /** Use only local and cached charts. Default: whether TOLERATE_OFFLINE is `true` or `1`. */
  offline?: boolean;
}

/** There is no spec here, so advice is tried with a toleration that stands for the user's. */
const SAMPLE = { key: 'example.com/sample', operator: 'Equal', value: 'sample', effect: 'NoSchedule' };

async function trySettings(probe: ReleaseProbe): Promise<Settled> {
  const layers = [{ name: 'a sample', additions: [{ tolerations: [SAMPLE] }] }];
  return solveWithSettings(probe, probe.workloads.map(planner({ layers, rules: [] }, [])), {
    layers,
    declared: [],
    spelled: [],
    runTimePods: 'name',
    mayEnterList: () => false,
    skips: () => false,
  });
}

/** Which values path reaches which pod of a chart. */
export async function inspect(options: InspectOptions): Promise<InspectReport> {
  const { chart, values = [], offline, ...settings } = options;
  const workspace = new Workspace(knownKinds());
  workspace.offline = isOffline(offline);
  return workspace.perform(async () => {
    const stack = values.map((file) => readValuesFile({ path: resolve(file) }, treeOf(workspace, 'nothing')));
    const helm = { ...settings, chart: { name: chart }, values: [] };
    const release = releaseOf(helm, { name: 'release-name', values: stack }, process.cwd()) as Release;
    const probe = await openProbe(release, workspace);
    const { workloads: reach, broken } = await inspectChart(probe);
    const settled = await trySettings(probe);
    const workloads = probe.workloads.map((workload, index) => ({
      ...reported({ component: null, environment: null }, workload),
      hooks: workload.hooks,
      tolerations: workload.slots.flatMap((slot) => valueIn(slot, TOLERATIONS)),
      paths: reach[index]?.paths ?? [],
      fallbacks: reach[index]?.fallbacks ?? [],
    }));
    const fix = 'if it needs more tolerations, "tolerate generate" writes a patch for it';
    const unreached = probe.workloads.filter((_, index) => reach[index]?.paths.length === 0);
    const findings = [
      ...versionWarnings(release.chart),
      ...unexplained(probe.findings, settled),
      ...unreached.map((workload) => warning('unreached', `no value reaches ${describe(workload)}`, fix)),
      ...settingFindings(settled, release.namespace),
      ...brokenPathNotices(broken),
    ];
    const found = settled.verdicts.map(({ setting: { path, as } }) => ({ path: formatPath(path), as }));
    return { workloads, settings: found, findings };
  });
}
