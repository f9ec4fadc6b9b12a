import { join } from 'node:path';
import { posixRelative } from '../../io/paths.js';
import { type Data, dataAt, getAt, textAt } from '../../kube/path.js';
import { graphOf } from '../../repo/deployer.js';
import { withFolders } from '../../repo/path-globs.js';
import { treeOf } from '../../repo/tree.js';
import { chartFolderOf, clusterOf, type Unit } from '../../repo/unit.js';
import { GLOB_KEYS } from '../../spec/typed.js';
import type { Run } from '../run.js';

export type GlobKey = (typeof GLOB_KEYS)[number];

/** What the conditions are held against. A list is absent where nothing is known. */
export type Facts = Partial<Record<GlobKey, string[]>> & {
  labels?: Data;
  /** Its name as it is written, before any variable is filled. */
  written?: string | null;
  /** The namespaces that some of its pods may be in. */
  perhaps?: string[];
};

/** The physical paths that something which could not be read may take. */
export function filesOf({ path, deployer, values = [], chart, doubt, resource }: Unit, run: Run): string[] {
  const bundle = doubt?.reason === 'unbuildable' ? deployer : doubt && !resource && { path };
  const graph = bundle ? graphOf(bundle, treeOf(run, 'output')) : undefined;
  return [path, ...values, ...(chart ? [join(chart, 'values.yaml')] : []), ...(graph?.resources ?? [])];
}

/** By this value, charts put their pods in another namespace. Below the top it may move only some, or none. */
function overriddenNamespaces(
  { release, resource, values = [] }: Unit,
  run: Run,
): { sure: string[]; perhaps: string[] } {
  const spec = release && resource?.object.spec;
  const files = release ? values.filter((file) => run.files.peek(file)?.includes('namespaceOverride')) : [];
  const stack = [
    ...files.map((file) => run.repository.mapIn(file)),
    getAt(spec, ['values']),
    getAt(spec, ['source', 'helm', 'valuesObject']),
  ];
  const sure = stack.flatMap(
    (each) => textAt(each, 'namespaceOverride') || textAt(each, 'global', 'namespaceOverride') || [],
  );
  const found = JSON.stringify([spec, stack]).matchAll(/\bnamespaceOverride"?: ?[\\"']*([a-z\d-]+)/g);
  return {
    sure,
    perhaps: [...found].map(([, namespace = '']) => namespace).filter((each) => each !== 'null'),
  };
}

export async function factsOf(unit: Unit, run: Run): Promise<Facts> {
  const { doubt, deployer, kind, placed } = unit;
  const isWrittenApplication = unit.resource?.kind === 'Application' && unit.resource.origin;
  // What a chart or a set makes of a folder is as much at home there.
  const chart = isWrittenApplication ? undefined : chartFolderOf(unit);
  const paths = doubt ? filesOf(unit, run) : [unit.path, ...(chart ? [chart] : [])];
  const path = paths.flatMap((each) => withFolders(posixRelative(run.home, each)));
  const cluster = [clusterOf(unit) ?? []].flat();
  if (doubt) return { path, ...(cluster[0] && { cluster }) };
  const labels = dataAt((unit.workload ?? unit.resource)?.object, 'metadata', 'labels');
  const typed = { ...placed, labels: { ...labels, ...placed?.labels, ...deployer?.labels } };
  const filled = (await deployer?.fill?.(typed)) ?? typed;
  const namespace = String(filled.namespace ?? 'default');
  const { sure, perhaps } = overriddenNamespaces(unit, run);
  return {
    path,
    cluster,
    kind: [kind, placed?.kind ?? []].flat(),
    name: [String(filled.name ?? unit.name ?? '')],
    written: unit.name,
    namespace: [namespace, ...sure],
    perhaps,
    labels: dataAt(filled.labels),
  };
}
