import { resolve } from 'node:path';
import type { Position } from '../diagnostics/diagnostic.js';
import type { RemoteChart } from '../io/helm.js';
import { physicalPath, showPath } from '../io/paths.js';
import type { Tree } from '../repo/tree.js';
import type { FileReference, HelmSettings } from '../spec/model.js';
import type { ValuesText } from './values.js';

/** Fixed, so that a new helm does not change what a chart renders. */
export const DEFAULT_KUBE_VERSION = '1.34.0';

export type ChartReference = ({ path: string } | RemoteChart) & { at?: Position; revision?: Revision };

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
  /** The user's values that outrank ours. */
  overrides: ValuesText[];
  /** Flags such as `--set=a=b`, which outrank everything. */
  flags: string[];
}

export const readValuesFile = ({ path, at }: FileReference, tree: Tree): ValuesText => {
  const file = physicalPath(path);
  return { name: showPath(path), text: tree.read({ path: tree.differsAt(file) ? file : path, at }), file };
};

function chartOf(
  { chart, repo, version }: HelmSettings,
  described: ChartReference | undefined,
  folder: string,
): ChartReference | undefined {
  if (!chart) {
    const isRemote = described && !('path' in described);
    return isRemote ? { ...described, ...(repo && { repo }), ...(version && { version }) } : described;
  }
  const { name, at } = chart;
  if (repo === undefined && !/^(?:oci|https?):\/\//.test(name)) return { path: resolve(folder, name), at };
  const inherited = described && 'version' in described ? described.version : undefined;
  return { name, repo, version: version ?? inherited, at };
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
