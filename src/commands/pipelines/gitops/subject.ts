import { join } from 'node:path';
import { error } from '../../../diagnostics/diagnostic.js';
import { InputError } from '../../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../../io/paths.js';
import { readTextIfPresent } from '../../../io/read.js';
import { valuesOf } from '../../../kube/values.js';
import { describe } from '../../../kube/workload.js';
import { asWritten } from '../../../sources/gitops/choice.js';
import { loadCatalog, standInFor, type Found } from '../../../sources/gitops/objects.js';
import type { Reading, ReferencedValues, Surroundings } from '../../../sources/gitops/reading.js';
import { Repository } from '../../../sources/gitops/repository.js';
import { readValuesFile, type ChartReference, type Release } from '../../../sources/helm/release.js';
import type { DescribedRelease, FileReference } from '../../../spec/model.js';
import { withdraw } from '../../../yaml/edit/index.js';
import { splitStream } from '../../../yaml/stream.js';
import type { Job } from '../pipeline.js';
import type { Dialect } from './dialect.js';

/** The HelmRelease or Application of a job, without anything that earlier runs added. */
export interface Subject {
  dialect: Dialect;
  source: FileReference;
  surroundings: Surroundings;
  /** As the source builds it. */
  found: Found;
  /** As it stands in its file, if that could be told. */
  written?: Found;
}

export const valuesFileOf = ({ folder }: Job): string => physicalPath(join(folder, 'values.yaml'));

/** A file, by its physical path, with another text for one document. */
export function withDocument(
  { run }: Job,
  { path, index }: NonNullable<Found['origin']>,
  text: string,
): Map<string, string> {
  const texts = [...splitStream(run.inputs.read({ path }), path)].map((each) => each.text);
  return new Map([[physicalPath(path), texts.with(index, text).join('')]]);
}

export async function loadSubject(job: Job, dialect: Dialect): Promise<Subject> {
  const { run, target } = job;
  const { file: source } = target.source as DescribedRelease;
  let catalog = await loadCatalog(source, run, { withoutOurs: true });
  let found = dialect.choose(catalog);
  let written = asWritten(found, catalog, run);
  if (target.emit === 'in-place') {
    if (!written?.origin) {
      const message = `cannot tell which file ${describe(found)} of ${showPath(source.path)} is written in`;
      throw new InputError(
        error('no-origin', message, 'name that file, or use "emit: component"', source.at),
      );
    }
    const own = withdraw(written.origin.document);
    if (own !== written.origin.document.text) {
      const replacing = withDocument(job, written.origin, own);
      catalog = await loadCatalog(source, run, { withoutOurs: true, replacing });
      found = dialect.choose(catalog);
      const { objects } = await loadCatalog({ path: written.origin.path }, run, { replacing });
      const place = ({ origin }: Found): string => JSON.stringify([origin?.index, origin?.within]);
      written = objects.find((each) => place(each) === place(written as Found));
    }
  }
  const repository = new Repository(source.path, run.spec.folder, run);
  const surroundings = { context: run, catalog, repository, helm: target.helm, vars: run.spec.vars };
  return { dialect, source, surroundings, found: { ...found, at: written?.at ?? found.at }, written };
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
