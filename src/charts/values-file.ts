import { join } from 'node:path';
import { startOf } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { POST_RENDER, type DocumentEdit } from '../forms/form.js';
import { editInPlace, refuseSops } from '../forms/in-place.js';
import { patchesFor } from '../forms/patches.js';
import { valuesEdits } from '../forms/values-edits.js';
import { physicalPath } from '../io/paths.js';
import type { Workload } from '../kube/workload.js';
import { changesOf } from '../plan/changes.js';
import type { Job } from '../repo/job.js';
import { withDocument } from '../repo/objects.js';
import { treeOf, type Tree } from '../repo/tree.js';
import type { FileReference } from '../spec/model.js';
import { withdraw } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import { splitStream, type RawDocument } from '../yaml/stream.js';
import { readValuesFile } from './release.js';
import type { Home, Outcome, PostRendering } from './source.js';
import { loadValues } from './values.js';

/** The one document of a values file, without what earlier runs added. */
export function ownDocument(text: string, name: string): { document: RawDocument; index: number } {
  const documents = [...splitStream(text, name)];
  const filled = documents.filter((each) => loadDocument(each) !== null);
  if (filled.length > 1) {
    const message = 'a values file to be edited in place must be one document';
    throw badInput('yaml-syntax', message, 'merge them, or use "emit: values"', startOf(name));
  }
  const last = filled[0] ?? documents.at(-1) ?? { text: '', file: name, line: 1 };
  refuseSops(last, loadDocument(last));
  return { document: { ...last, text: withdraw(last) }, index: Math.max(documents.indexOf(last), 0) };
}

/**
 * The home of a release whose values are all in files: a file of ours, or with `edited` one of the user's. Its
 * patches go to a Component of their own. `tree` has the repository without what earlier runs wrote.
 */
export function fileHome({ run, findings }: Job, edited?: FileReference): { home: Home; tree: Tree } {
  const tree = treeOf(run, 'output');
  const home: Home = {
    present: () => ({}),
    patchesFor: (short, all) => patchesFor(changesOf(short), { among: all }),
    changes: ({ assignments, patches }) => ({
      values: () => [...assignments],
      postRender: patches.length > 0 ? patches : undefined,
    }),
  };
  if (!edited) return { home, tree };

  const stored = readValuesFile(edited, tree);
  const { document, index } = ownDocument(stored.text, stored.name);
  const text = stored.text === '' ? '' : withDocument(stored.text, index, document.text);
  const present = loadValues([{ ...stored, text }]);
  const file = physicalPath(edited.path);
  const editsOf = ({ assignments }: Outcome): DocumentEdit[] => [
    { path: edited.path, index, text: editInPlace(document, valuesEdits(assignments, present), findings) },
  ];
  const changes: Home['changes'] = (outcome) => ({ ...home.changes(outcome), edits: () => editsOf(outcome) });
  return { home: { ...home, file, present: () => present, changes }, tree: tree.with([[file, text]]) };
}

/** Our patches, where the spec or the release says that a post-renderer applies them. */
export function ownPostRenderer({ run, folder, target }: Job, isListed = false): string[] {
  const component = join(folder, POST_RENDER);
  return (isListed || target.helm.postRender) && run.files.kindOf(component) ? [component] : [];
}

/** Post-rendering by helm itself. Helm 3 hides hooks from it. */
export function byHelm({ target }: Job, major: number, advice: (isHidden: boolean) => string): PostRendering {
  const sees = ({ hooks }: Workload): boolean => major >= 4 || hooks.length === 0;
  return {
    isOn: target.helm.postRender === true,
    isInjected: true,
    sees,
    advice: (workload) => advice(!sees(workload)),
  };
}
