// Some resources get the tolerations of another object until they have a list of their own.

import { collecting } from '../diagnostics/failure.js';
import { patternOf, rowsOf, type KindRow, type KindTable, type PodRow } from '../kube/kinds.js';
import { dataAt, getAt, listAt, textAt, type Data, type Path } from '../kube/path.js';
import { identityKey, isTolerationList, type Toleration } from '../kube/toleration.js';
import { identityOf, objectsIn, type Identity } from '../kube/workload.js';
import { withdraw } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import type { RawDocument } from '../yaml/stream.js';
import type { Repository } from './repository.js';
import type { Sighting } from './sightings.js';

/** Where the resources of one API group get that list from. */
interface Outer {
  kinds: string[];
  /** The text of such an object has this. */
  hint: RegExp;
  /** Undefined where `outer` does not apply to the pod. */
  listFor(outer: Data, inner: Data, path: Path): unknown[] | undefined;
}

const parsed = (text: string | undefined): unknown =>
  collecting([], () => loadDocument({ text: text ?? '', file: '', line: 1 }));

/** KServe takes the runtime that a predictor names, or else one that offers itself for the format of its model. */
function servesModel(runtime: Data, service: Data): boolean {
  const [own, theirs] = [service, runtime].map(identityOf) as [Identity, Identity];
  if (own.namespace && theirs.namespace && own.namespace !== theirs.namespace) return false;
  const predictor = dataAt(service, 'spec', 'predictor');
  const named = textAt(predictor, 'model', 'runtime');
  if (named) return named === theirs.name;
  const formats = [textAt(predictor, 'model', 'modelFormat', 'name'), ...Object.keys(predictor)];
  return listAt(runtime, 'spec', 'supportedModelFormats').some(
    (format) => getAt(format, ['autoSelect']) === true && formats.includes(textAt(format, 'name')),
  );
}

const OUTERS: Record<string, Outer> = {
  'csi.ceph.io': {
    kinds: ['OperatorConfig'],
    hint: /csi\.ceph\.io/,
    listFor: (config, _, path) => listAt(config, 'spec', 'driverSpecDefaults', ...path.slice(1)),
  },
  'serving.kserve.io': {
    kinds: ['ServingRuntime', 'ClusterServingRuntime'],
    hint: /ServingRuntime/,
    listFor: (runtime, service, path) =>
      servesModel(runtime, service) ? listAt(runtime, 'spec', ...path.slice(2)) : undefined,
  },
  'tekton.dev': {
    kinds: ['ConfigMap', 'TektonConfig'],
    hint: /default-pod-template/,
    listFor(config) {
      const text = textAt(config.data ?? getAt(config, ['spec', 'pipeline']), 'default-pod-template');
      return text === undefined ? undefined : listAt(parsed(text), 'tolerations');
    },
  },
  'acid.zalan.do': {
    kinds: ['OperatorConfiguration', 'ConfigMap'],
    hint: /OperatorConfiguration|\btoleration"?:/,
    listFor(config) {
      // The operator takes one toleration: a map, which its ConfigMap spells as "key:a,operator:Exists".
      const text = textAt(config, 'data', 'toleration');
      if (config.kind === 'ConfigMap' && text === undefined) return undefined;
      const entry = text
        ? Object.fromEntries(text.split(',').map((pair) => pair.trim().split(':')))
        : dataAt(config, 'configuration', 'kubernetes', 'toleration');
      return Object.keys(entry).length > 0 ? [entry] : [];
    },
  },
};

/** The documents of a repository that may hold such a list, without what tolerate added to them. */
export const outerDocumentsIn = (repository: Repository): RawDocument[] =>
  Object.values(OUTERS).flatMap(({ kinds, hint }) =>
    kinds
      .flatMap((kind) => repository.ofKind(kind))
      .flatMap(({ origin }) => (origin && hint.test(origin.document.text) ? origin : []))
      .map(({ path, document }) => {
        repository.context.files.dependOn(path);
        return { ...document, text: collecting([], () => withdraw(document)) ?? document.text };
      }),
  );

/** The distinct lists that some documents give one pod of a resource. */
function listsIn(documents: readonly RawDocument[], sighting: Sighting, pod: PodRow): Toleration[][] {
  const outer = OUTERS[sighting.group];
  const lists = documents
    .filter(({ text }) => outer?.hint.test(text))
    .flatMap((document) => objectsIn(collecting([], () => loadDocument(document))))
    .filter(({ object }) => outer?.kinds.includes(String(object.kind)))
    .map(({ object }) => outer?.listFor(object, sighting.object(), patternOf(pod.tolerations) as Path))
    .filter(isTolerationList);
  return [...new Map(lists.map((list) => [list.map(identityKey).sort().join(), list])).values()];
}

/** Rows that tell each resource the list which it would hide: the one among `documents`, or else those `elsewhere`. */
export function outerListRows(
  sightings: readonly Sighting[],
  kinds: KindTable,
  documents: readonly RawDocument[],
  elsewhere?: () => readonly RawDocument[],
): KindRow[] {
  return rowsOf(kinds).flatMap(({ group, kind, pods }) => {
    const hiding = pods.filter(({ hides }) => hides);
    const resources =
      hiding.length > 0 ? sightings.filter((each) => each.kind === kind && each.group === group) : [];
    const listsOf = (sighting: Sighting, pod: PodRow): Toleration[][] => {
      const near = listsIn(documents, sighting, pod);
      return near.length > 0 ? near : listsIn(elsewhere?.() ?? [], sighting, pod);
    };
    const withLists = (pod: PodRow): PodRow => ({
      ...pod,
      outerLists: Object.fromEntries(
        resources.map((each) => [identityOf(each.object()).name ?? '', listsOf(each, pod)]),
      ),
    });
    return resources.length > 0 ? { group, kind, pods: hiding.map(withLists) } : [];
  });
}
