import { join } from 'node:path';
import { error, warning } from '../../diagnostics/diagnostic.js';
import { InputError } from '../../diagnostics/failure.js';
import { refuseSops } from '../../forms/in-place.js';
import { isWithin, physicalPath, showPath } from '../../io/paths.js';
import { kindOf, readTextIfPresent } from '../../io/read.js';
import { dataAt, type Data } from '../../kube/path.js';
import { valuesOf } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import type { Job } from '../../repo/job.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import { loadCatalog, standInFor, type Found, type Written } from '../../repo/objects.js';
import { Repository } from '../../repo/repository.js';
import type { DescribedRelease, FileReference } from '../../spec/model.js';
import { withdraw } from '../../yaml/edit/index.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream } from '../../yaml/stream.js';
import type { EditedValues } from '../chartless.js';
import { readValuesFile, type ChartReference, type Release } from '../release.js';
import { asWritten } from './choice.js';
import type { Dialect } from './dialect.js';
import type { Reading, ReferencedValues, Surroundings } from './reading.js';

/** The HelmRelease or Application of a job, without anything that earlier runs added. */
export interface Subject {
  dialect: Dialect;
  source: FileReference;
  surroundings: Surroundings;
  /** As the source builds it. */
  found: Found;
  /** As it stands in its file, if that could be told. */
  written?: Written;
  /** Set where an earlier run has edited it in place. */
  edited?: EditedValues;
}

export const valuesFileOf = ({ folder }: Job): string => physicalPath(join(folder, 'values.yaml'));

/** A file, by its physical path, with another text for one document. */
export function withDocument(
  { run }: Job,
  { path, index }: Written['origin'],
  text: string,
): Map<string, string> {
  const texts = [...splitStream(run.inputs.read({ path }), path)].map((each) => each.text);
  return new Map([[physicalPath(path), texts.with(index, text).join('')]]);
}

/** An object and its document, without what earlier runs added. */
function withdrawn(written: Written, { dialect, surroundings }: Subject): Written {
  const revised = ({ origin }: Written, text: string): Written => {
    const document = { ...origin.document, text };
    return {
      ...written,
      object: dataAt(loadDocument(document), ...origin.within),
      origin: { ...origin, document },
    };
  };
  refuseSops(written.origin.document, written.object);
  const outside = revised(written, withdraw(written.origin.document));
  const text = dialect.valuesOf(outside, surroundings).withdrawnInside?.(outside.origin);
  return text === undefined ? outside : revised(outside, text);
}

/** Flux deploys every file and kustomization in a folder that has no kustomization of its own. */
function checkOutputPlace({ target, folder, findings }: Job, { path, at }: FileReference): void {
  const isImplicit = kindOf(path) === 'folder' && !kustomizationIn(path);
  if (target.emit === 'in-place' || !isImplicit || !isWithin(folder, path)) return;
  const message = `${showPath(folder)} is inside ${showPath(path)}, which has no kustomization, so it would be deployed as if it held manifests`;
  findings.push(
    warning(
      'arrangement',
      message,
      'add a kustomization.yaml there, or set "output" to a folder outside it',
      at,
    ),
  );
}

export async function loadSubject(job: Job, dialect: Dialect): Promise<Subject> {
  const { run, target } = job;
  const { file: source } = target.source as DescribedRelease;
  const repository = new Repository(source.path, run.spec.folder, run);
  const load = async (replacing?: Map<string, string>): Promise<Subject> => {
    const catalog = await loadCatalog(source, run, { withoutOurs: true, replacing });
    const found = dialect.choose(catalog);
    const written = asWritten(found, catalog, run);
    const surroundings = { context: run, catalog, repository, helm: target.helm, vars: run.spec.vars };
    return { dialect, source, surroundings, found: { ...found, at: written?.at ?? found.at }, written };
  };
  checkOutputPlace(job, source);
  const subject = await load();
  if (target.emit !== 'in-place') return subject;
  if (!subject.written) {
    const message = `cannot tell which file ${describe(subject.found)} of ${showPath(source.path)} is written in`;
    throw new InputError(error('no-origin', message, 'name that file, or use "emit: component"', source.at));
  }
  const written = withdrawn(subject.written, subject);
  const { text } = written.origin.document;
  if (text === subject.written.origin.document.text) return subject;
  const valuesIn = (each: Written): Data => dialect.valuesOf(each, subject.surroundings).present();
  const edited = [valuesIn(subject.written), valuesIn(written)] as const;
  return { ...(await load(withDocument(job, written.origin, text))), written, edited };
}

/** The user's values below and above the place where ours go. */
export interface Layers extends Pick<Release, 'values' | 'overrides'> {
  /** Our values file, if the object refers to it. */
  ours?: ReferencedValues;
}

export async function layersOf(job: Job, reading: Reading, chart?: ChartReference): Promise<Layers> {
  const { referenced, inline } = await reading.values(chart);
  // They stand for references that cannot be read.
  const copies = job.target.helm.values.map((file) => readValuesFile(file, job.run.inputs));
  const wholes = reading.placeholders.wholes.filter(({ path }) =>
    path.every((step) => typeof step === 'string'),
  );
  const fixed = wholes.length > 0 ? [{ name: 'a placeholder', text: JSON.stringify(valuesOf(wholes)) }] : [];
  if (job.target.emit !== 'values')
    return { values: [...referenced, ...copies, ...inline], overrides: fixed };

  const file = valuesFileOf(job);
  const texts = [standInFor(file), readTextIfPresent(file)];
  const found = referenced.findLastIndex((each) => each.file === file || texts.includes(each.typed ?? ''));
  const position = found === -1 ? referenced.length : found;
  return {
    values: [...referenced.slice(0, position), ...copies],
    ours: referenced[position],
    overrides: [...referenced.slice(position + 1), ...inline, ...fixed],
  };
}
