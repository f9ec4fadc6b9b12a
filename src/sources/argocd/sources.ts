import { dataAt, getAt, listAt, type Data, type Path } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';

/** One source of an Application, and its place in the object. */
export interface AppSource {
  source: Data;
  path: Path;
}

/** Where the Application stands in the object. */
export const applicationPath = ({ kind }: Resource): Path =>
  kind === 'ApplicationSet' ? ['spec', 'template'] : [];

/** A `sourceHydrator` discards `sources`, and they discard `source`. */
export function sourcesOf(found: Resource): AppSource[] {
  const spec = [...applicationPath(found), 'spec'];
  const several = listAt(found.object, ...spec, 'sources').map((_, index) => [...spec, 'sources', index]);
  const dry = [...spec, 'sourceHydrator', 'drySource'];
  return (getAt(found.object, dry) ? [dry] : several.length > 0 ? several : [[...spec, 'source']]).map(
    (path) => ({
      source: dataAt(found.object, ...path),
      path,
    }),
  );
}

export const replacesObjects = (resource: Resource): boolean =>
  listAt(resource.object, ...applicationPath(resource), 'spec', 'syncPolicy', 'syncOptions').some((option) =>
    /^(?:Replace|Force)=true$/.test(String(option)),
  );
