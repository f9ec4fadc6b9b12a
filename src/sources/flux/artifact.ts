import { dirname } from 'node:path';
import { meantBy } from '../../charts/resource/references.js';
import { type Data, dataAt, textAt } from '../../kube/path.js';
import { type Checkout, checkoutOf } from '../../repo/mirrors.js';
import type { Resource } from '../../repo/objects.js';
import { type Whose, whoseJudge } from '../../repo/remotes.js';
import type { Repository } from '../../repo/repository.js';
import { isMainLine } from '../../repo/revisions.js';

/** The name under which `flux bootstrap` makes the source of the repository itself. */
const BOOTSTRAP = 'flux-system';
const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'Bucket'];
/** Those of a GitRepository's `ref`, of which the first that is set counts. */
const REVISION_KEYS = ['commit', 'name', 'semver', 'tag', 'branch'];

/** What a `sourceRef` leads to. */
interface Artifact {
  whose: Whose;
  /** Its object, if the repository has that. */
  source?: Resource;
  /** The mirror of a repository other than this one. */
  checkout?: Checkout;
  /** The tag or commit at which it takes this repository. */
  pin?: string;
}

const urlOf = (source: Resource): string =>
  textAt(source.object, 'spec', 'url') ?? textAt(source.object, 'spec', 'bucketName') ?? '';

/** How near an object is written to another that refers to it. */
export const nearness = (object: Resource, user: Resource, repository: Repository): number =>
  repository.nearness(object.origin?.path ?? '', dirname(user.origin?.path ?? repository.root));

export const nearestTo = (user: Resource, some: Resource[], repository: Repository): Resource | undefined =>
  some.toSorted((a, b) => nearness(b, user, repository) - nearness(a, user, repository))[0];

function sourceOf(reference: unknown, user: Resource, repository: Repository): Resource | undefined {
  const [kind = '', name = ''] = [textAt(reference, 'kind'), textAt(reference, 'name')];
  const wanted = { kind, name, namespace: textAt(reference, 'namespace') ?? user.namespace };
  const beside = user.madeWith?.filter((each) => each.kind === kind) ?? [];
  const written = SOURCE_KINDS.includes(kind) ? repository.ofKind(kind, 'source.toolkit.fluxcd.io') : [];
  return meantBy(wanted, beside)[0] ?? nearestTo(user, meantBy(wanted, written), repository);
}

function judgeOf(repository: Repository): (url: string) => Whose {
  const useOf = (user: Resource, spec: Data, key: string): { name?: string; source?: Resource }[] =>
    repository.rootFor(textAt(spec, key) ?? '.', dirname(user.origin?.path ?? ''))
      ? [{ name: textAt(spec, 'sourceRef', 'name'), source: sourceOf(spec.sourceRef, user, repository) }]
      : [];
  const uses = [
    ...repository
      .ofKind('Kustomization', 'kustomize.toolkit.fluxcd.io')
      .flatMap((user) => useOf(user, dataAt(user.object, 'spec'), 'path')),
    ...repository
      .ofKind('HelmRelease')
      .flatMap((user) => useOf(user, dataAt(user.object, 'spec', 'chart', 'spec'), 'chart')),
  ];
  const urls = uses.flatMap(({ source }) => (source ? urlOf(source) : []));
  const own = uses.flatMap(({ source }) => (source?.name === BOOTSTRAP ? urlOf(source) : []));
  // A source that is in no file was made by the bootstrap.
  const isBootstrapped = uses.some(({ name, source }) => !source && name === BOOTSTRAP);
  return whoseJudge(repository, isBootstrapped ? [...urls, ...urls.map(() => BOOTSTRAP)] : urls, own);
}

export function artifactOf(reference: unknown, user: Resource, repository: Repository): Artifact {
  const source = sourceOf(reference, user, repository);
  if (!source) return { whose: 'ours' };
  const [url, isGit] = [urlOf(source), source.kind === 'GitRepository'];
  const whose = url.includes('${')
    ? 'unsure'
    : repository.context.once(['flux sources', repository.root], () => judgeOf(repository))(url);
  const folder = isGit && checkoutOf(url, repository);
  const revision = REVISION_KEYS.map((key) => textAt(source.object, 'spec', 'ref', key)).find(Boolean);
  if (folder) return { source, whose, checkout: { folder, revision } };
  const bootstrap = sourceOf({ kind: source.kind, name: BOOTSTRAP, namespace: BOOTSTRAP }, user, repository);
  const [branch, own] = [source, bootstrap].map((each) => textAt(each?.object, 'spec', 'ref', 'branch'));
  if (bootstrap && urlOf(bootstrap) === url && branch && own && branch !== own)
    return { source, whose: 'theirs' };
  // The source that a cluster starts from is moved on with each release of the repository.
  const isPinned = isGit && source.name !== BOOTSTRAP && whose !== 'theirs' && revision !== branch;
  if (isPinned && revision && !isMainLine(revision, repository)) return { source, whose, pin: revision };
  // Nothing says which repository an image or a bucket was made from.
  return { source, whose: whose === 'theirs' && !isGit ? 'unsure' : whose };
}
