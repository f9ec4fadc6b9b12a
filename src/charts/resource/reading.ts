import { posix } from 'node:path';
import { warning, type Diagnostic, type Position } from '../../diagnostics/diagnostic.js';
import { digest } from '../../io/cache.js';
import type { Located } from '../../io/read.js';
import type { Data } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import type { HelmSettings } from '../../spec/model.js';
import type { SourceContext } from '../../repo/workspace.js';
import { readStoredChart, unpack } from '../fetch/chart-files.js';
import { openChart } from '../fetch/chart.js';
import type { ChartReference, Described } from '../release.js';
import type { ValuesLayer } from '../values.js';
import type { Catalog } from '../../repo/objects.js';
import type { Placeholders } from '../placeholders.js';
import type { Repository } from '../../repo/repository.js';

/** What an object is read with. */
export interface Surroundings {
  context: SourceContext;
  catalog: Catalog;
  repository: Repository;
  helm: HelmSettings;
  vars: Labels;
  /** The catalog is all that is deployed, so names in it are final. */
  isDeployed?: boolean;
}

export interface ReferencedValues extends ValuesLayer {
  /** The physical path of the file that holds them. */
  file?: string;
  /** The text before its placeholders were filled. */
  typed?: string;
}

/** What a HelmRelease or an Application says of its release. Placeholders are filled. */
export interface Reading {
  described: Omit<Described, 'values' | 'overrides'> & { name: string };
  /** Why `described` has no chart. It is an error unless the spec makes up for it. */
  noChart?: Diagnostic;
  /** The values, lowest precedence first. Some may lie in the chart that is finally used. */
  values(chart?: ChartReference): Promise<{ referenced: ReferencedValues[]; inline: ValuesLayer[] }>;
  /** The `patches` that Kustomize applies after helm. */
  patches: Data[];
  placeholders: Placeholders;
  /** Complete once `values` has been called. */
  findings: Diagnostic[];
}

export const unreadValues = (cause: string, at?: Position, make = warning): Diagnostic =>
  make(
    'values-not-read',
    `${cause}, so "nothing lost" is not proved: a list there would be hidden by ours, or hide it`,
    'if it holds tolerations, or turns pods on, list a readable copy under helm.values. helm.stubs stands in for secrets',
    at,
  );

/** The text of a file inside a chart, be that a folder, an archive or remote. */
export async function fileOfChart(
  chart: ChartReference,
  name: string,
  context: SourceContext,
): Promise<string | undefined> {
  const { path } = await openChart(chart, context);
  const files = await context.once(['chart files', path], () => unpack(readStoredChart(path).files, path));
  const bytes = files.get(posix.normalize(name));
  return bytes && Buffer.from(bytes).toString();
}

/** `--set-file`. Renders are cached by their flags, so a hash of the content goes first, and is outranked. */
export const setFileFlags = (name: string, file: Located, { inputs }: SourceContext): string[] => [
  `--set-string=${name}=sha${digest([inputs.read(file)])}`,
  `--set-file=${name}=${file.path.replace(/[\\,]/g, '\\$&')}`,
];
