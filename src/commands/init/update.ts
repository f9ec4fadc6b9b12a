import { physicalPath } from '../../io/paths.js';
import { getAt, type Data } from '../../kube/path.js';
import { graphOf } from '../../repo/deployer.js';
import { CHART_KIND } from '../../repo/objects.js';
import type { Repo } from '../../repo/repo.js';
import { treeOf } from '../../repo/tree.js';
import { editDocument, type Edit } from '../../yaml/edit/index.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream } from '../../yaml/stream.js';
import { findGaps, type Gap } from '../audit/gaps.js';
import type { Run } from '../run.js';
import type { Proposed } from './components.js';
import { narrowed, type Selected } from './selection.js';

/** What is new, for a spec that exists. */
export interface News {
  /** Keeps of a selection only what would cover something that nothing covers yet. */
  narrow(selected: Selected): Selected[];
  isIgnored(path: string): boolean;
}

export async function findNews(run: Run, repo: Repo): Promise<News> {
  const { gaps: all, isIgnored } = await findGaps(run);
  const tree = treeOf(run, 'output');
  const gaps = all.filter(({ unread, unwired }) => !unread && !unwired);
  const physical = (path: string): string => physicalPath(`${repo.root}/${path}`);
  for (const target of run.spec.targets) repo.reserved.add(repo.relative(physicalPath(run.folderOf(target))));

  function narrow(selected: Selected): Selected[] {
    const { root, release, install, valuesFile } = selected.candidate;
    if (valuesFile) return gaps.some(({ values }) => values?.includes(valuesFile)) ? [selected] : [];
    const folder = root && physical(root);
    const isBuiltFromRoot = ({ deployer }: Gap): boolean =>
      !folder || (deployer !== undefined && graphOf(deployer, tree)?.kustomizations.has(folder) === true);
    const own = gaps.filter(isBuiltFromRoot);
    if (release) {
      const path = physical(release.path ?? '');
      const isIt = (gap: Gap): boolean =>
        (release.kind === CHART_KIND && gap.chart === path) ||
        (gap.path === path &&
          gap.kind === release.kind &&
          gap.name === release.name &&
          gap.environment === release.environment &&
          (!install || (gap.chart === install.chart && gap.oneOfMany?.releaseName === install.releaseName)));
      return own.some(isIt) ? [selected] : [];
    }
    const workloads = own.filter(({ workload }) => workload);
    // What a chart or a remote base makes is reached only through the whole kustomization.
    if (folder && workloads.some(({ workload }) => !workload?.origin)) return [selected];
    const files = new Set(workloads.map(({ path }) => repo.relative(path)));
    return selected.candidate.files?.length ? narrowed(selected, (file) => files.has(file)) : [];
  }
  return { narrow, isIgnored: (path) => isIgnored(physical(path)) };
}

/** The text of a spec with more components and more to ignore. Every byte that it had stays. */
export function updatedSpec(
  text: string,
  file: string,
  components: readonly Proposed[],
  layer: Data,
  ignore: readonly string[],
): string {
  const documents = [...splitStream(text, file)];
  const index = documents.findIndex((each) => loadDocument(each) !== null);
  const document = documents[index];
  if (!document) return text;
  const known = getAt(loadDocument(document), ['ignore']) ?? [];
  const added = ignore.filter((glob) => ![known].flat().includes(glob));
  const more: Edit = Array.isArray(known)
    ? { path: ['ignore'], items: [...known.map((_, keep) => ({ keep })), ...added.map((add) => ({ add }))] }
    : { path: ['ignore'], value: [known, ...added] };
  const edits = components.map(({ name, settings }): Edit => ({
    path: ['components', name],
    value: { ...settings, ...layer },
  }));
  return documents
    .map((each) => each.text)
    .with(index, editDocument(document, added.length > 0 ? [...edits, more] : edits))
    .join('');
}
