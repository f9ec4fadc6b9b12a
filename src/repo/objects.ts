import { isDeepStrictEqual } from 'node:util';
import type { Position } from '../diagnostics/diagnostic.js';
import { showPath } from '../io/paths.js';
import { isBuiltInGroup, type KindTable } from '../kube/kinds.js';
import { remembered } from '../kube/memo.js';
import { type Data, dataAt, type Path } from '../kube/path.js';
import { type Identity, identityOf, isListKind, objectsIn } from '../kube/workload.js';
import { loadDocument } from '../yaml/load.js';
import { peek, type RawDocument, splitStream, startOfContent } from '../yaml/stream.js';

/** The place where an object is written. */
export interface Origin {
  path: string;
  /** Which of the file's documents, as `splitStream` counts them. */
  index: number;
  document: RawDocument;
  within: Path;
}

/** An object of the repository, as it is written or as a build gives it. */
export interface Resource extends Identity {
  object: Data;
  at?: Position;
  /** Absent for one that a generator, a chart or a remote base makes. */
  origin?: Origin;
  /** The objects that were made along with it, where one of the repository makes them. */
  madeWith?: readonly Resource[];
  /** What it was on its way through a build, each time with the folders of the kustomizations that met it so. */
  stamps?: readonly { folders: ReadonlySet<string>; parts: Data }[];
}

export const resourceOf = (object: Data, origin?: Origin): Resource => ({
  ...identityOf(object),
  object,
  origin,
  at: origin && startOfContent(origin.document),
});

/** An object as its file has it. */
export const asWritten = (origin: Origin): Resource =>
  resourceOf(dataAt(loadDocument(origin.document), ...origin.within), origin);

/** A release, by the place that declares it. A field that is absent could be anything. */
export interface Declaration {
  /** Its file, or the folder of a chart that nothing deploys. */
  path?: string;
  kind: string;
  name?: string | null;
  namespace?: string | null;
  environment?: string;
  context?: string;
}

/** The kind that a chart has in a declaration, where nothing deploys it. */
export const CHART_KIND = 'Chart';

const declarations = new WeakMap<Origin, Declaration>();

export function declarationOf(resource: Resource): Declaration {
  const { origin } = resource;
  const path = origin?.path;
  const declared = ({ kind, name, namespace }: Identity): Declaration => ({ path, kind, name, namespace });
  return origin ? remembered(declarations, origin, () => declared(asWritten(origin))) : declared(resource);
}

export const isSameOrigin = (one: Origin | undefined, other: Origin | undefined): boolean =>
  one !== undefined &&
  one.path === other?.path &&
  one.index === other.index &&
  isDeepStrictEqual(one.within, other.within);

export const isOfKind = (object: Identity, kind: string, group = object.group): boolean =>
  object.kind === kind && object.group === group;

/** Whether an object is a custom resource of a kind that the table lacks. */
export const isUnknownKind = ({ kind, group }: Identity, kinds: KindTable): boolean =>
  !isBuiltInGroup(group) && !kinds.get(kind)?.has(group);

export const mayHoldKind = (document: RawDocument, kind: string): boolean => {
  const own = peek(document, 'kind');
  return own === kind || ((own === undefined || isListKind(own)) && document.text.includes(kind));
};

/** The objects of those documents of a file that pass a test. No other is parsed. */
export const resourcesOfFile = (
  path: string,
  text: string,
  isWanted: (document: RawDocument) => boolean,
): Resource[] =>
  [...splitStream(text, showPath(path))].flatMap((document, index) =>
    isWanted(document)
      ? objectsIn(loadDocument(document)).map(({ object, within }) =>
          resourceOf(object, { path, index, document, within }),
        )
      : [],
  );

/** A text with another text for one of its documents. */
export const withDocument = (text: string, index: number, document: string): string =>
  [...splitStream(text, '')]
    .map((each) => each.text)
    .with(index, document)
    .join('');

export const fullName = ({ namespace, name }: Pick<Identity, 'name' | 'namespace'>): string =>
  `${namespace === null ? '' : `${namespace}/`}${name ?? ''}`;
