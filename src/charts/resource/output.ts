import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { error } from '../../diagnostics/diagnostic.js';
import { InputError, ToolError } from '../../diagnostics/failure.js';
import { emitComponent } from '../../forms/component.js';
import { editInPlace } from '../../forms/in-place.js';
import type { Files, Layout } from '../../forms/layout.js';
import { operationsOfEdits, withEdits } from '../../forms/object-patch.js';
import { patchFor, type Patch } from '../../forms/patches.js';
import { emitValues } from '../../forms/values.js';
import { physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { getAt, type Data, type Path } from '../../kube/path.js';
import { withWholeLists, type Assignment } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import { listsComponent, loadCatalog, type Found, type Written } from '../../repo/objects.js';
import type { Placeholders } from '../placeholders.js';
import type { Edit } from '../../yaml/edit/index.js';
import type { Emitted, Job } from '../../repo/job.js';
import { componentWiring } from '../../repo/wiring.js';
import { valuesFileOf, withDocument, type Subject } from './subject.js';

/** What is to be written, whatever the form. */
export interface Outcome {
  assignments: readonly Assignment[];
  /** Has the lists that a path may lie in. */
  allValues: Data;
  patches: readonly Patch[];
  placeholders: Placeholders;
  /** The object refers to our values file already. */
  isWired: boolean;
}

/** A value inside a list repeats the list, unless `present` has that list. Placeholders are put back. */
function writable({ assignments, allValues, placeholders }: Outcome, present: Data): Assignment[] {
  const isHere = ({ path }: Assignment): boolean =>
    path.some(
      (step, index) => typeof step === 'number' && Array.isArray(getAt(present, path.slice(0, index))),
    );
  const elsewhere = assignments.filter((each) => !isHere(each));
  return [...assignments.filter(isHere), ...withWholeLists(elsewhere, () => allValues)].map(
    ({ path, value }) => ({
      path,
      value: placeholders.restore(value, path),
    }),
  );
}

function editsFor({ dialect, surroundings }: Subject, found: Found, outcome: Outcome): Edit[] {
  const inline = dialect.valuesOf(found, surroundings);
  return [
    ...inline.edits(writable(outcome, inline.present())),
    ...(dialect.patchEdits?.(found, outcome.patches) ?? []),
  ];
}

/** Comments inside a string of values, such as our marks, are no part of its content. */
function contentAt(object: Data, path: Path): unknown {
  const value = getAt(object, path);
  return typeof value === 'string' ? value.replace(/[ \t]+#.*/g, '') : value;
}

/** Builds the source with files that are not written yet. Returns what is wrong, if the edits do not arrive. */
async function obstacleTo(
  { run }: Job,
  { dialect, source, found }: Subject,
  edits: readonly Edit[],
  replacing: ReadonlyMap<string, string>,
): Promise<string | undefined> {
  try {
    const { object } = dialect.choose(await loadCatalog(source, run, { withoutOurs: true, replacing }));
    const wanted = withEdits(found.object, edits);
    const lost = edits.find(
      ({ path }) => !isDeepStrictEqual(contentAt(object, path), contentAt(wanted, path)),
    );
    return lost && `${lost.path.join('.')} of ${describe(found)} does not come out as planned`;
  } catch (failure) {
    if (!(failure instanceof ToolError) || failure.diagnostics[0]?.code !== 'kustomize-failed') throw failure;
    return failure.diagnostics[0]?.message;
  }
}

async function inPlace(job: Job, subject: Subject, outcome: Outcome): Promise<Emitted> {
  const { dialect, found, source, surroundings } = subject;
  const written = subject.written as Written;
  const { path, index, document, within } = written.origin;
  const edits = editsFor(subject, written, outcome).map((edit) => ({
    ...edit,
    path: [...within, ...edit.path],
  }));
  const inline = dialect.valuesOf(written, surroundings);
  const text =
    inline.markedInside?.(written.origin, writable(outcome, inline.present())) ??
    editInPlace(document, edits, job.findings);
  const obstacle =
    !found.origin &&
    (await obstacleTo(
      job,
      subject,
      editsFor(subject, found, outcome),
      withDocument(job, written.origin, text),
    ));
  if (!obstacle) return { edits: [{ path, index, text }] };
  const message = `a patch in ${showPath(source.path)} overrides an edit of ${showPath(path)}: ${obstacle}`;
  const fix = `use "emit: component", and list it in a kustomization above ${showPath(source.path)}`;
  throw new InputError(error('arrangement', message, fix, source.at));
}

/** A Component that makes edits in the object. `below` is its folder, inside the job's. */
async function component(
  job: Job,
  subject: Subject,
  edits: Edit[],
  layout: Layout,
  below = '',
): Promise<Files> {
  const { found, written, source, surroundings } = subject;
  const { catalog } = surroundings;
  // A namespace that a kustomization sets is not there yet when its own Components run.
  const isAlone =
    catalog.objects.filter(({ kind, name }) => kind === found.kind && name === found.name).length < 2;
  const namespace = isAlone && written?.namespace !== found.namespace ? null : found.namespace;
  const patches =
    edits.length > 0 ? [patchFor([{ ...found, namespace }], operationsOfEdits(found.object, edits))] : [];
  const files = emitComponent(layout, patches, below);
  const folder = join(job.folder, below);
  const drafts = new Map([...files].map(([name, text]) => [physicalPath(join(job.folder, name)), text]));
  const obstacle = listsComponent(catalog, folder) && (await obstacleTo(job, subject, edits, drafts));
  if (!obstacle) return files;
  const message = `listed inside ${showPath(source.path)}, the patch does not hold, since a Component runs before the namePrefix and patches of the kustomization that lists it:\n${obstacle}`;
  const fix = [
    'list it in a kustomization above the source, and deploy that. With "via: deploy":',
    '# deploy/kustomization.yaml',
    `resources: [${wayFrom('deploy', source.path)}]`,
    `components: [${wayFrom('deploy', folder)}]`,
  ].join('\n');
  throw new InputError(error('arrangement', message, fix, source.at));
}

async function valuesFile(job: Job, subject: Subject, outcome: Outcome, layout: Layout): Promise<Emitted> {
  const { dialect, found, surroundings } = subject;
  const edits = dialect.patchEdits?.(found, outcome.patches) ?? [];
  // A Component that is listed must exist, even with nothing left to patch.
  const needsComponent =
    edits.length > 0 || listsComponent(surroundings.catalog, join(job.folder, 'post-render'));
  return {
    files: new Map([
      ...emitValues(layout, writable(outcome, {})),
      ...(needsComponent ? await component(job, subject, edits, layout, 'post-render/') : []),
    ]),
    ...(!outcome.isWired && { wiring: dialect.valuesWiring(found, valuesFileOf(job), surroundings) }),
  };
}

export async function emitOutcome(
  job: Job,
  subject: Subject,
  outcome: Outcome,
  layout: Layout,
): Promise<Emitted> {
  if (job.target.emit === 'in-place') return inPlace(job, subject, outcome);
  if (job.target.emit === 'values') return valuesFile(job, subject, outcome, layout);
  return {
    files: await component(job, subject, editsFor(subject, subject.found, outcome), layout),
    ...(!listsComponent(subject.surroundings.catalog, job.folder) && { wiring: componentWiring(job) }),
  };
}
