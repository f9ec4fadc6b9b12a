import { join, resolve } from 'node:path';
import { physicalPath, showPath } from '../io/paths.js';
import { kindOf, type Inputs } from '../io/read.js';
import { walk } from '../io/walk.js';
import { getAt, isData, type Data } from '../kube/path.js';
import { loadStream } from '../yaml/load.js';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export const kustomizationIn = (folder: string): string | undefined =>
  KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((file) => kindOf(file) === 'file');

/** The local kustomizations that a build reads. Paths are physical. */
export interface Graph {
  /** Those that exist, the first included. */
  folders: Set<string>;
  /** Those listed under `components`, whether or not they exist. */
  components: Set<string>;
  /** Those listed under `resources`, whether or not they exist. */
  resources: Set<string>;
  usesHelm: boolean;
}

const strings = (value: unknown): string[] => {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(strings) : [];
};

/** Any string of a kustomization may name a file: a patch, a generator's `key=file`, a values file. */
function recordInputs(folder: string, kustomization: Data, inputs: Inputs): void {
  for (const text of strings(kustomization).filter((each) => !each.includes('\n'))) {
    const path = resolve(folder, text.slice(text.indexOf('=') + 1));
    if (kindOf(path) === 'file') inputs.add(path);
  }
  const chartHome = resolve(folder, String(getAt(kustomization, ['helmGlobals', 'chartHome']) ?? 'charts'));
  for (const chart of Array.isArray(kustomization.helmCharts) ? kustomization.helmCharts : []) {
    const local = join(chartHome, String(getAt(chart, ['name'])));
    if (kindOf(local) === 'folder') for (const file of walk(local).files) inputs.add(join(local, file));
  }
}

export function readGraph(start: string, inputs: Inputs): Graph {
  const graph: Graph = { folders: new Set(), components: new Set(), resources: new Set(), usesHelm: false };
  const visit = (folder: string): void => {
    const file = kustomizationIn(folder);
    if (!file || graph.folders.has(folder)) return;
    graph.folders.add(folder);
    const [kustomization] = loadStream(inputs.read({ path: file }), showPath(file));
    if (!isData(kustomization)) return;
    recordInputs(folder, kustomization, inputs);
    graph.usesHelm ||= Boolean(kustomization.helmCharts ?? kustomization.helmChartInflationGenerator);
    for (const key of ['resources', 'bases', 'components'] as const) {
      for (const path of strings(kustomization[key]).map((entry) => physicalPath(resolve(folder, entry)))) {
        graph[key === 'components' ? key : 'resources'].add(path);
        visit(path);
      }
    }
  };
  visit(physicalPath(start));
  return graph;
}
