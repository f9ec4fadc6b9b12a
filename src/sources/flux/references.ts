import { dirname, join } from 'node:path';
import type { Surroundings } from '../../charts/resource/controller.js';
import { isWithin } from '../../io/paths.js';
import { textAt } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';

/** The Flux Kustomizations that deploy a release's folder: those whose `path` is nearest above it. */
export function kustomizationsAbove({ origin }: Resource, { repository, job }: Surroundings): Resource[] {
  const folder = origin && isWithin(origin.path, repository.start) ? dirname(origin.path) : repository.start;
  const above = repository
    .ofKind('Kustomization', 'kustomize.toolkit.fluxcd.io')
    .map((found) => {
      const path = textAt(found.object, 'spec', 'path') ?? '.';
      return { found, path: join(repository.rootFor(path) ?? repository.root, path, '.') };
    })
    .filter(({ path }) => isWithin(folder, path));
  const longest = Math.max(...above.map(({ path }) => path.replace(/\/$/, '').length));
  const nearest = above.filter(({ path }) => path.length >= longest).map(({ found }) => found);
  for (const each of nearest) job.run.inputs.add(each.origin?.path ?? '');
  return nearest;
}

/** What all of some objects agree on at a path. */
export function agreed(objects: readonly Resource[], ...path: string[]): string | undefined {
  const texts = new Set(objects.map(({ object }) => textAt(object, ...path)));
  return texts.size === 1 ? [...texts][0] : undefined;
}
