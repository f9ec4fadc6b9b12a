import picomatch from 'picomatch';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.js';
import { collecting, InputError } from '../diagnostics/failure.js';
import type { DocumentEdit } from '../forms/form.js';
import { Files } from '../io/files.js';
import { isWithin, physicalPath, showPath, workTreeOf } from '../io/paths.js';
import { kindOf, STDIN } from '../io/read.js';
import { stringsIn } from '../kube/path.js';
import { isGenerated } from '../repo/generated.js';
import { namedPaths } from '../repo/job.js';
import { Repository } from '../repo/repository.js';
import { hasFolder } from '../routes/index.js';
import { withdraw } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import { type RawDocument, splitStream, startOfContent } from '../yaml/stream.js';
import { loadSpec } from './load-spec.js';
import { markedText } from './marked-text.js';
import type { Run } from './run.js';

const MAY_BE_MARKED = /#\s*tolerate/;
const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);

/** Whether it has entries to withdraw, also inside a string of values such as Argo CD's. */
function isMarked(document: RawDocument): boolean {
  const value = MAY_BE_MARKED.test(document.text) && collecting([], () => loadDocument(document));
  if (typeof value !== 'object') return false;
  return (
    collecting([], () => withdraw(document)) !== document.text ||
    stringsIn(value).some((text) => isMarked({ ...document, text }))
  );
}

/** The YAML files below the spec, or in its whole work tree where its sources do not all lie below it. */
function filesAround(run: Run): string[] {
  const { spec, files } = run;
  const named = spec.targets.flatMap(namedPaths);
  const staysBelow = named.length > 0 && named.every((path) => isWithin(path, spec.folder));
  const root = physicalPath((!staysBelow && workTreeOf(spec.folder)) || spec.folder);
  const read = [...files.inputs].filter((path) => isYaml(path) && kindOf(path) === 'file');
  return [
    ...new Set([
      ...new Repository(root, root, run).filesBelow(root).filter(isYaml),
      ...read.map(physicalPath),
    ]),
  ];
}

/** The places that another spec edits in place. None if the file is no spec. */
async function editedBy(file: string): Promise<string[]> {
  try {
    const { targets } = await loadSpec(file, undefined, new Files());
    const named = targets.filter((each) => !hasFolder(each)).flatMap(namedPaths);
    return named.map((path) => physicalPath(kindOf(path) ? path : picomatch.scan(path).base));
  } catch (failure) {
    if (failure instanceof InputError) return [];
    throw failure;
  }
}

/**
 * Names the documents that keep entries of ours which no component edits any more. They are searched for, since
 * an edit in place has no record but its marks, and only named, since a mark does not say whose it is.
 */
export async function strayMarks(run: Run, edits: readonly DocumentEdit[]): Promise<Diagnostic[]> {
  if (run.spec.file === STDIN || !run.spec.targets.every((each) => run.selects(each))) return [];
  const physical = (path: string): string => run.files.physical(path);
  const edited = new Set(edits.map(({ path, index }) => `${index} ${physical(path)}`));
  const strays: { file: string; document: RawDocument }[] = [];
  const maybeSpecs: string[] = [];
  for (const file of filesAround(run)) {
    const text = markedText(run, file);
    if (text.includes('in-place') && file !== physical(run.spec.file)) maybeSpecs.push(file);
    if (!MAY_BE_MARKED.test(text) || collecting([], () => isGenerated(file, run))) continue;
    const document = [...splitStream(text, showPath(file))].find(
      (each, index) => !edited.has(`${index} ${file}`) && isMarked(each),
    );
    if (document) strays.push({ file, document });
  }
  const theirs = strays.length > 0 ? (await Promise.all(maybeSpecs.map(editedBy))).flat() : [];
  return strays
    .filter(({ file }) => !theirs.some((place) => isWithin(file, place)))
    .map(({ document }) =>
      warning(
        'stray-marks',
        'entries that tolerate added are still here, and no component edits this file in place any more',
        'to remove them, generate once with a component for it that has "emit: in-place" and "skip: true". To keep them, delete their "# tolerate" comments',
        startOfContent(document),
      ),
    );
}
