// Applications and ApplicationSets as they are written, with no parameter filled in.

import { dirname } from 'node:path';
import { type Data, dataAt, getAt, listAt, type Path, textAt } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';
import { type Whose, whoseJudge } from '../../repo/remotes.js';
import type { Repository } from '../../repo/repository.js';
import { GROUP, KINDS } from './index.js';

/** Where the Application stands in the object. */
export const applicationPath = ({ kind }: Resource): Path =>
  kind === 'ApplicationSet' ? ['spec', 'template'] : [];

export const specOf = (found: Resource): Data => dataAt(found.object, ...applicationPath(found), 'spec');

export const isGoTemplate = ({ object }: Resource): boolean =>
  textAt(object, 'spec', 'goTemplate') === 'true';

export const replacesObjects = (found: Resource): boolean =>
  listAt(specOf(found), 'syncPolicy', 'syncOptions').some((each) =>
    /^(?:Replace|Force)=true$/.test(String(each)),
  );

/** Each source, and its place in the object. A `sourceHydrator` discards `sources`, and they discard `source`. */
export function writtenSourcesOf(found: Resource): { typed: Data; path: Path }[] {
  const spec = [...applicationPath(found), 'spec'];
  const several = listAt(found.object, ...spec, 'sources').map((_, index) => [...spec, 'sources', index]);
  const dry = [...spec, 'sourceHydrator', 'drySource'];
  const paths = getAt(found.object, dry) ? [dry] : several.length > 0 ? several : [[...spec, 'source']];
  return paths.map((path) => ({ typed: dataAt(found.object, ...path), path }));
}

/** The sources in a repository's files that are no chart from a chart repository. */
const gitSourcesIn = (repository: Repository): { typed: Data; found: Resource }[] =>
  KINDS.flatMap((kind) => repository.ofKind(kind, GROUP))
    .flatMap((found) => writtenSourcesOf(found).map(({ typed }) => ({ typed, found })))
    .filter(({ typed }) => !typed.chart);

function judgeOf(repository: Repository): (url: string) => Whose {
  const urls = gitSourcesIn(repository).flatMap(({ typed, found }) => {
    const path = textAt(typed, 'path')?.replace(/[^/]*\{\{.*/s, '');
    const url = textAt(typed, 'repoURL');
    const isHere =
      typed.ref !== undefined ||
      (path !== undefined && repository.rootFor(path, dirname(found.origin?.path ?? '')));
    return isHere && url && !url.includes('{{') ? url : [];
  });
  const judge = whoseJudge(repository, urls);
  // An address that is a parameter is mostly the cluster's word for this repository.
  return (url) => (url === '' || url.includes('{{') || urls.length === 0 ? 'ours' : judge(url));
}

export const whoseIs = (repoURL: string, repository: Repository): Whose =>
  repository.context.once(['argocd sources', repository.root], () => judgeOf(repository))(repoURL);

export const mayBeOurGit = (repoURL: string, repository: Repository): boolean =>
  !repoURL.startsWith('oci://') && whoseIs(repoURL, repository) !== 'theirs';

/** The revisions at which the sources in a repository take that repository. */
export const revisionsNamedIn = (repository: Repository): string[] =>
  repository.context.once(['argocd revisions', repository.root], () => {
    const ours = gitSourcesIn(repository).filter(({ typed }) =>
      mayBeOurGit(textAt(typed, 'repoURL') ?? '', repository),
    );
    return [...new Set(ours.map(({ typed }) => textAt(typed, 'targetRevision') ?? 'HEAD'))];
  });
