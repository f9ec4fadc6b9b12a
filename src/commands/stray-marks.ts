import { join } from 'node:path';
import { masked, TEMPLATE_ACTION } from '../charts/placeholders.js';
import { type Diagnostic, startOf, warning } from '../diagnostics/diagnostic.js';
import { allOrFail, collecting, TolerateError } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import type { DocumentEdit } from '../forms/form.js';
import { submoduleOf } from '../io/git.js';
import { isWithin, physicalPath, showPath } from '../io/paths.js';
import { kindOf, MAX_SPEC_BYTES } from '../io/read.js';
import type { FileChange } from '../io/writer.js';
import { isGenerated, RENDER_SIGNATURE } from '../repo/generated.js';
import { namedPaths } from '../repo/job.js';
import { Repository } from '../repo/repository.js';
import { hasFolder } from '../routes/index.js';
import { editDocument, withdraw } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import { type RawDocument, splitStream } from '../yaml/stream.js';
import { namedPlaces, outputsOf } from './generate/edits.js';
import { withRun } from './open.js';
import type { Run } from './run.js';
import { type Edited, stringsAt } from './wire/edit.js';
import { markedText } from './wire/marks.js';

// An edit in place has no record but its marks, so those that no component asks for any more are searched for.

const MAY_BE_MARKED = /#\s*tolerate(?! wires)/;
const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);

/** A document without our entries, also those inside a string of values such as Argo CD's. */
function withdrawn(document: RawDocument): string {
  if (!MAY_BE_MARKED.test(document.text)) return document.text;
  const { text, unmask } = collecting([], () => loadDocument(document))
    ? { text: document.text, unmask: String }
    : masked(document.text, TEMPLATE_ACTION);
  if (typeof collecting([], () => loadDocument({ ...document, text })) !== 'object') return document.text;
  const outer = { ...document, text: withdraw({ ...document, text }) };
  const edits = stringsAt(loadDocument(outer)).flatMap(([path, string]) => {
    const value = withdrawn({ ...document, text: string });
    return value === string ? [] : { path, value };
  });
  return unmask(editDocument(outer, edits));
}

/** The YAML files below the spec, or in its whole work tree where its sources do not all lie below it. */
function filesAround(run: Run): string[] {
  const { spec, files } = run;
  const named = spec.targets.flatMap(namedPaths);
  const staysBelow =
    (named.length > 0 || spec.targets.some(({ selected }) => selected)) &&
    named.every((path) => isWithin(path, spec.folder));
  const root = staysBelow ? run.home : run.top;
  const below = new Repository(root, root, run).filesBelow(root).filter(isYaml);
  const read = [...files.inputs].filter((path) => isYaml(path) && kindOf(path) === 'file');
  return [...new Set([...below, ...read.map(physicalPath)])];
}

/** The other specs of the repository that edit in place. */
function otherSpecs({ spec, files, top }: Run): string[] {
  const edits = (text = ''): boolean =>
    /\b(?:emit["']?\s*:\s*["']?(?:in-place|auto)\b|select["']?\s*:)/.test(text) &&
    text.includes('components');
  const paths = files.list(top).files.map((name) => join(top, name));
  return paths
    .filter((file) => /\.(?:ya?ml|json)$/.test(file) && file !== files.physical(spec.file))
    .filter((file) => edits(files.peek(file, MAX_SPEC_BYTES)));
}

/** Tells the files that another spec may edit. Where it cannot be read, that is any. */
function editedBy(spec: string, own: Run, files: string[], findings: Diagnostic[]): Promise<string[]> {
  return withRun({ spec, offline: own.options.offline }, async (run) => {
    const targets = run.targets.filter((each) => !hasFolder(each));
    const places = targets.flatMap(namedPlaces).map(physicalPath);
    const isNamed = (file: string): boolean => places.some((place) => isWithin(file, place));
    // A kustomization or a helmfile leads on to other files.
    const others = files.every(isNamed) ? [] : await allOrFail(await outputsOf(targets, run));
    const paths = others.flatMap(({ result }) => result.edits ?? []).map(({ path }) => physicalPath(path));
    return files.filter((file) => isNamed(file) || paths.includes(file));
  }).catch((failure: unknown) => {
    if (!(failure instanceof TolerateError)) throw failure;
    const message = `the "# tolerate" entries stay in ${listed(files.map(showPath), 3)}, since they may be those of this spec, which cannot be read`;
    const fix = 'correct it, so that "tolerate generate" works on it';
    findings.push(warning('not-checked', message, fix, startOf(showPath(spec))));
    return files;
  });
}

/** Takes the entries that no component of any spec asks for out of the user's files. `edits` are those of this one. */
export async function withdrawStrays(
  run: Run,
  edits: readonly DocumentEdit[],
  edited: Edited,
  findings: Diagnostic[],
): Promise<void> {
  const asked = new Set(edits.map(({ path, index }) => `${index} ${run.files.physical(path)}`));
  const strays = new Map<string, { change: FileChange; problems: Diagnostic[] }>();
  for (const file of filesAround(run)) {
    const before = markedText(run, file);
    if (!MAY_BE_MARKED.test(before) || run.ignores(file) || run.spares(file)) continue;
    // What `render` wrote repeats the marks of its sources.
    if (collecting([], () => isGenerated(file, run)) || before.includes(RENDER_SIGNATURE.trim())) continue;
    const text = edited.get(file)?.after ?? before;
    const problems: Diagnostic[] = [];
    const revise = (each: RawDocument, index: number): string =>
      asked.has(`${index} ${file}`) ? each.text : (collecting(problems, () => withdrawn(each)) ?? each.text);
    const after = [...splitStream(text, showPath(file))].map(revise).join('');
    if (after !== text || problems[0]) strays.set(file, { change: { file, before, after }, problems });
  }
  for (const spec of strays.size > 0 ? otherSpecs(run) : [])
    for (const file of await editedBy(spec, run, [...strays.keys()], findings)) strays.delete(file);
  for (const [file, { change, problems }] of strays) {
    if (submoduleOf(file, run.home) && !run.files.inputs.has(file)) continue;
    edited.set(file, change);
    findings.push(...problems);
  }
}
