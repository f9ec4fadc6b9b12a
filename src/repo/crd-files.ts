import { badInput } from '../diagnostics/failure.js';
import type { Files } from '../io/files.js';
import { findManifests } from '../io/find-files.js';
import { showPath } from '../io/paths.js';
import { objectsIn } from '../kube/workload.js';
import type { FileReference } from '../spec/model.js';
import { loadDocument } from '../yaml/load.js';
import { splitStream, type RawDocument } from '../yaml/stream.js';
import { CRD } from './sightings.js';

const holdsCrd = (document: RawDocument): boolean =>
  document.text.includes(CRD) && objectsIn(loadDocument(document)).some(({ object }) => object.kind === CRD);

/** The CRDs in the files of a spec's `crds`. Other objects may stand beside them, as in an operator's bundle. */
export const readCrdFiles = (patterns: readonly FileReference[], files: Files): RawDocument[] =>
  patterns.flatMap((pattern) => {
    const documents = findManifests(pattern, files)
      .flatMap((path) => [...splitStream(files.read({ path }), showPath(path))])
      .filter(holdsCrd);
    if (documents.length > 0) return documents;
    const fix = 'name a file that has one, such as the output of "kubectl get crd NAME -o yaml"';
    throw badInput('wrong-source', `${showPath(pattern.path)} holds no ${CRD}`, fix, pattern.at);
  });
