import { dirname, join } from 'node:path';
import { narrowed } from '../../charts/resource/choice.js';
import type { Surroundings } from '../../charts/resource/reading.js';
import { isWithin } from '../../io/paths.js';
import { textAt } from '../../kube/path.js';
import type { Found } from '../../repo/objects.js';

export interface Reference {
  kind: string;
  name: string;
  namespace: string | null;
}

/** Those that a reference may mean. An object with no namespace gets one when it is deployed. */
export const meantBy = ({ kind, name, namespace }: Reference, objects: readonly Found[]): Found[] =>
  narrowed(
    objects.filter((each) => each.kind === kind && each.name === name),
    (each) => each.namespace === namespace,
    (each) => each.namespace === null || namespace === null,
  );

/** The objects that a reference may mean: those deployed beside the release, else the nearest in the repository. */
export function lookUp(
  reference: Reference,
  { catalog, repository }: Surroundings,
  written = (): Found[] => repository.objects(),
): Found[] {
  const beside = meantBy(reference, catalog.objects);
  if (beside.length > 0) return beside;
  const alike = written().filter((each) => meantBy(reference, [each]).length > 0);
  const nearest = Math.max(...alike.map((each) => repository.nearness(each)));
  const found = meantBy(
    reference,
    alike.filter((each) => repository.nearness(each) === nearest),
  );
  return found.map((each) => repository.use(each));
}

/** The Flux Kustomizations that deploy a release's folder: those whose `path` is nearest above it. */
export function deployersOf({ origin }: Found, { repository }: Surroundings): Found[] {
  const folder = origin && isWithin(origin.path, repository.start) ? dirname(origin.path) : repository.start;
  const deployers = repository
    .objects()
    .filter(({ group, kind }) => group === 'kustomize.toolkit.fluxcd.io' && kind === 'Kustomization')
    .map((found) => {
      const path = textAt(found.object, 'spec', 'path') ?? '.';
      return { found, path: join(repository.rootFor(path) ?? repository.root, path, '.') };
    })
    .filter(({ path }) => isWithin(folder, path));
  const longest = Math.max(...deployers.map(({ path }) => path.replace(/\/$/, '').length));
  return deployers.filter(({ path }) => path.length >= longest).map(({ found }) => repository.use(found));
}

/** What all of some objects agree on at a path. */
export function agreed(objects: readonly Found[], ...path: string[]): string | undefined {
  const texts = new Set(objects.map(({ object }) => textAt(object, ...path)));
  return texts.size === 1 ? [...texts][0] : undefined;
}
