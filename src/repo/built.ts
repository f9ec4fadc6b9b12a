import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { remembered } from '../kube/memo.js';
import type { RawDocument } from '../yaml/stream.js';
import { emptyGraph, type Graph } from './graph.js';
import { isOfKind, mayHoldKind, type Resource } from './objects.js';

/** What a bundle gives. A failure is in it too, since that may be the answer to a check. */
export interface Build {
  /** What kustomize said, where it failed. */
  failure?: string;
  /** Why a mirror that it has read may not be what is deployed. */
  doubts?: Diagnostic[];
  graph: Graph;
  text(): string;
  /** The objects of the documents that pass a test. No other is parsed. */
  select(isWanted: (document: RawDocument) => boolean): Resource[];
}

export const emptyBuild = (): Build => ({ graph: emptyGraph(), text: () => '', select: () => [] });

const kindsAskedOf = new WeakMap<object, Map<string, Resource[]>>();

/** Each component of a deployer asks its build for the same kinds. */
export function ofKind(build: Pick<Build, 'select'>, kind: string, group?: string): Resource[] {
  const asked = remembered(kindsAskedOf, build, () => new Map<string, Resource[]>());
  const found = remembered(asked, kind, () => build.select((document) => mayHoldKind(document, kind)));
  return found.filter((each) => isOfKind(each, kind, group));
}
