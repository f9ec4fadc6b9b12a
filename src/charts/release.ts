import { basename, dirname, join, resolve } from 'node:path';
import type { Position } from '../diagnostics/diagnostic.js';
import { type ChartRepository, helmRepositories } from '../io/helm-settings.js';
import { physicalPath, showPath } from '../io/paths.js';
import { kindOf } from '../io/read.js';
import { DEFAULT_KUBE_VERSION } from '../kube/version.js';
import type { Checkout } from '../repo/mirrors.js';
import type { Tree } from '../repo/tree.js';
import type { FileReference, HelmSettings } from '../spec/model.js';
import { wantedOf } from './fetch/address.js';
import type { RemoteChart, Wanted } from './fetch/wanted.js';
import type { ValuesText } from './values.js';

export type ChartReference = ({ path: string } | RemoteChart) & {
  at?: Position;
  revision?: Revision;
  /** What is deployed, where the spec names another chart in its place. */
  deployed?: Wanted;
  /** The mirror that `path` lies in. */
  checkout?: Checkout;
  /** Those that the release's own tool adds to helm's. */
  repositories?: ChartRepository[];
};

/** What a deploy changes in a chart before helm reads it. */
export interface Revision {
  /** In place of its values.yaml. */
  defaults?: string;
  /** More subcharts. */
  dependencies?: { chart: ChartReference; alias?: string }[];
}

/** Everything that `helm template` needs, wherever it was described. */
export interface Release {
  chart: ChartReference;
  name: string;
  namespace: string;
  kubeVersion: string;
  apiVersions: string[];
  /** The user's values, over which ours are laid. Never our own earlier output. */
  values: ValuesText[];
  /** Laid over `values` only to render. */
  stubs?: ValuesText;
  /** Set only to render it with our values. */
  ours?: ValuesText;
  /** The user's values that outrank ours. */
  overrides: ValuesText[];
  /** Flags such as `--set=a=b`, which outrank everything. */
  flags: string[];
}

/** The texts of a release's values, in the order in which helm is given them. */
export const valuesStack = (
  release: Pick<Release, 'values' | 'stubs' | 'ours' | 'overrides'>,
): ValuesText[] => [release.values, release.stubs ?? [], release.ours ?? [], release.overrides].flat();

/** A chart need not have a values.yaml. One that is to be edited in place is then made. */
export const isAbsentDefaults = (path: string): boolean =>
  basename(path) === 'values.yaml' && !kindOf(path) && kindOf(join(dirname(path), 'Chart.yaml')) === 'file';

export const readValuesFile = ({ path, at }: FileReference, tree: Tree): ValuesText => {
  const file = physicalPath(path);
  const isDrafted = tree.differsAt(file);
  const text = !isDrafted && isAbsentDefaults(path) ? '' : tree.read({ path: isDrafted ? file : path, at });
  return { name: showPath(path), text, file };
};

const isAliased = (name: string): boolean =>
  /^[^/]+\/[^/]+$/.test(name) && helmRepositories().some((each) => name.startsWith(`${each.name}/`));

function chartOf(
  { chart, repo, version }: HelmSettings,
  described: ChartReference | undefined,
  folder: string,
): ChartReference | undefined {
  const remote = described && !('path' in described) && !described.archive ? described : undefined;
  const deployed = remote && wantedOf(remote);
  if (!chart) {
    if (!remote || !(repo ?? version)) return described;
    return { ...remote, ...(repo && { repo }), ...(version && { version, deployed }) };
  }
  const { name, at } = chart;
  const path = resolve(folder, name);
  const shared = { at, deployed, repositories: described?.repositories };
  // As for helm, a path that exists comes before an alias.
  if (repo === undefined && !/^(?:oci|https?):\/\//.test(name) && (kindOf(path) || !isAliased(name)))
    return { path, ...shared, deployed: deployed ?? (version ? { version } : undefined) };
  const hasOwnVersion = Object.values(wantedOf({ name, repo })).some(Boolean);
  return { name, repo, version: version ?? (hasOwnVersion ? undefined : deployed?.version), ...shared };
}

/**
 * Lays the spec's `helm` key, but for its values files, over what a source describes. Undefined when
 * neither names a chart. `folder` is the spec's.
 */
export function releaseOf(
  helm: HelmSettings,
  described: Partial<Release> & { name: string },
  folder: string,
): Release | undefined {
  const chart = chartOf(helm, described.chart, folder);
  return (
    chart && {
      chart,
      name: helm.release ?? described.name,
      namespace: helm.namespace ?? described.namespace ?? 'default',
      kubeVersion: helm.kubeVersion ?? described.kubeVersion ?? DEFAULT_KUBE_VERSION,
      apiVersions: helm.apiVersions ?? described.apiVersions ?? [],
      values: described.values ?? [],
      ...(helm.stubs && { stubs: { name: 'stubs', text: JSON.stringify(helm.stubs) } }),
      overrides: described.overrides ?? [],
      flags: described.flags ?? [],
    }
  );
}
