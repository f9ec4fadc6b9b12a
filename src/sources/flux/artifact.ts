import picomatch from 'picomatch';
import { dirname, join, posix } from 'node:path';
import ignore from 'ignore';
import { meantBy } from '../../charts/resource/references.js';
import { ancestorsOf, isWithin, posixRelative, showPath } from '../../io/paths.js';
import { dataAt, listAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { Context } from '../../repo/context.js';
import { isOurFolder } from '../../repo/generated.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import { type Checkout, checkoutOf } from '../../repo/mirrors.js';
import type { Resource } from '../../repo/objects.js';
import { type Whose, whoseJudge } from '../../repo/remotes.js';
import type { Repository } from '../../repo/repository.js';

/** The name under which `flux bootstrap` makes the source of the repository itself. */
const BOOTSTRAP = 'flux-system';
const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'Bucket'];
/** Those of a GitRepository's `ref`, of which the first that is set counts. */
const REVISION_KEYS = ['commit', 'name', 'semver', 'tag', 'branch'];

/** What a `sourceRef` leads to. */
export interface Artifact {
  whose: Whose;
  /** Its object, if the repository has that. */
  source?: Resource;
  /** The mirror of a repository other than this one. */
  checkout?: Checkout;
}

const urlOf = (source: Resource): string =>
  textAt(source.object, 'spec', 'url') ?? textAt(source.object, 'spec', 'bucketName') ?? '';

function sourceOf(
  reference: unknown,
  { namespace, origin }: Resource,
  repository: Repository,
): Resource | undefined {
  const [kind = '', name = ''] = [textAt(reference, 'kind'), textAt(reference, 'name')];
  const wanted = { kind, name, namespace: textAt(reference, 'namespace') ?? namespace };
  const found = SOURCE_KINDS.includes(kind)
    ? meantBy(wanted, repository.ofKind(kind, 'source.toolkit.fluxcd.io'))
    : [];
  const nearness = (each: Resource): number =>
    repository.nearness(each.origin?.path ?? '', dirname(origin?.path ?? repository.root));
  return found.toSorted((a, b) => nearness(b) - nearness(a))[0];
}

function judgeOf(repository: Repository, context: Context): (url: string) => Whose {
  return context.once(['flux sources', repository.root], () => {
    const uses = [
      ...repository
        .ofKind('Kustomization', 'kustomize.toolkit.fluxcd.io')
        .map((user) => ({ user, spec: dataAt(user.object, 'spec'), key: 'path' })),
      ...repository
        .ofKind('HelmRelease')
        .map((user) => ({ user, spec: dataAt(user.object, 'spec', 'chart', 'spec'), key: 'chart' })),
    ].filter(({ user, spec, key }) =>
      repository.rootFor(textAt(spec, key) ?? '.', dirname(user.origin?.path ?? '')),
    );
    const sources = uses.map(({ user, spec }) => sourceOf(spec.sourceRef, user, repository));
    const own = sources.flatMap((source) => (source?.name === BOOTSTRAP ? urlOf(source) : []));
    // A source that is in no file was made by the bootstrap.
    const bootstrapped = uses.some(
      ({ spec }, index) => !sources[index] && textAt(spec, 'sourceRef', 'name') === BOOTSTRAP,
    );
    const urls = sources.flatMap((source) => (source ? urlOf(source) : []));
    return whoseJudge(repository, bootstrapped ? [...urls, ...urls.map(() => BOOTSTRAP)] : urls, own);
  });
}

export function artifactOf(
  reference: unknown,
  user: Resource,
  repository: Repository,
  context: Context,
): Artifact {
  const source = sourceOf(reference, user, repository);
  if (!source) return { whose: 'ours' };
  const whose = urlOf(source).includes('${') ? 'unsure' : judgeOf(repository, context)(urlOf(source));
  const folder = source.kind === 'GitRepository' && checkoutOf(urlOf(source), repository);
  const revision = REVISION_KEYS.map((key) => textAt(source.object, 'spec', 'ref', key)).find(Boolean);
  if (folder) return { source, whose, checkout: { folder, revision } };
  const bootstrap = sourceOf({ kind: source.kind, name: BOOTSTRAP, namespace: BOOTSTRAP }, user, repository);
  const [branch, own] = [source, bootstrap].map((each) => textAt(each?.object, 'spec', 'ref', 'branch'));
  if (bootstrap && urlOf(bootstrap) === urlOf(source) && branch && own && branch !== own)
    return { source, whose: 'theirs' };
  // Nothing says which repository an image or a bucket was made from.
  return { source, whose: whose === 'theirs' && source.kind !== 'GitRepository' ? 'unsure' : whose };
}

/** What an ArtifactGenerator copies into the artifact of a reference. Paths start and end with a slash. */
const copiesInto = (
  reference: unknown,
  repository: Repository,
): { from: string; to: string; exclude: string[] }[] =>
  (textAt(reference, 'kind') === 'ExternalArtifact' ? repository.ofKind('ArtifactGenerator') : [])
    .flatMap(({ object }) => listAt(object, 'spec', 'artifacts'))
    .filter((artifact) => textAt(artifact, 'name') === textAt(reference, 'name'))
    .flatMap((artifact) => listAt(artifact, 'copy'))
    .map((copy) => {
      const pathAt = (key: string): string =>
        posix.join('/', (textAt(copy, key) ?? '').replace(/^@[^/]+|\*\*$/g, ''), '/');
      return { from: pathAt('from'), to: pathAt('to'), exclude: listAt(copy, 'exclude').map(String) };
    });

/** The path from the top of the repository, for one that counts from the top of an artifact which is cut from it. */
export function pathInRepository(path: string, reference: unknown, repository: Repository): string {
  const wanted = posix.join('/', path, '/');
  const copy = copiesInto(reference, repository).findLast(({ to }) => wanted.startsWith(to));
  return copy ? `.${copy.from}${wanted.slice(copy.to.length)}` : path;
}

/** Returns what keeps a file from lying in an artifact as it does in the repository, seen from the folder that is deployed. */
export function leftOutOfArtifact(
  path: string,
  reference: unknown,
  repository: Repository,
  top: string,
): (file: string, deployed: string) => string | undefined {
  const copies = copiesInto(reference, repository);
  return (file, deployed) => {
    const [own, needed] = [
      posix.join('/', posixRelative(top, file), '/'),
      posix.join('.', path, posixRelative(deployed, file), '/'),
    ];
    const isCopied = copies.some(({ from, to, exclude }) => {
      const rest = own.slice(from.length);
      return (
        own.startsWith(from) &&
        posix.join('.', to, rest) === needed &&
        !picomatch(exclude, { dot: true })(own.slice(1, -1))
      );
    });
    return isCopied || copies.length === 0
      ? undefined
      : `the ArtifactGenerator of the artifact ${textAt(reference, 'name')}`;
  };
}

/** Returns what keeps a path out of the artifact that Flux makes of a repository, if anything does. */
export function ignoredBy(
  root: string,
  context: Context,
  source?: Resource,
): (path: string) => string | undefined {
  const rulesIn = (folder: string): ReturnType<typeof ignore> | null =>
    context.once(['sourceignore', folder], () => {
      const path = join(folder, '.sourceignore');
      return context.files.kindOf(path) === 'file'
        ? ignore({ ignorecase: false }).add(context.files.read({ path }))
        : null;
    });
  const hasRulesAbove = (path: string): boolean =>
    rulesIn(path) !== null || (path.length > root.length && hasRulesAbove(dirname(path)));
  const ownRules = textAt(source?.object, 'spec', 'ignore');
  const own = ignore({ ignorecase: false }).add(ownRules ?? '');
  return (path) => {
    if (path === root || !isWithin(path, root)) return undefined;
    if (!ownRules && !hasRulesAbove(path)) return undefined;
    // A folder is there when its kustomization is. Rules nearer to a file, and last the source's own, have the last word.
    const file =
      context.files.kindOf(path) === 'file' || path.endsWith('.yaml')
        ? path
        : join(path, 'kustomization.yaml');
    if (
      context.files.kindOf(path) === 'folder' &&
      !kustomizationIn(path, context.files) &&
      !isOurFolder(path, context)
    )
      return undefined;
    const scopes = ancestorsOf(dirname(file))
      .filter((folder) => isWithin(folder, root))
      .reverse();
    const verdicts = [
      ...scopes.map((folder) => ({
        name: showPath(join(folder, '.sourceignore')),
        ...rulesIn(folder)?.test(posixRelative(folder, file)),
      })),
      { name: source ? `spec.ignore of ${describe(source)}` : '', ...own.test(posixRelative(root, file)) },
    ];
    const last = verdicts.findLast(({ ignored, unignored }) => ignored || unignored);
    return last?.ignored ? last.name : undefined;
  };
}
