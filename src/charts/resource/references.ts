import { basename, dirname } from 'node:path';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { allOrFail } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { dataAt, textAt } from '../../kube/path.js';
import { type Build, ofKind } from '../../repo/built.js';
import { buildDeployer, type Deployer, lineageOf, takesAny } from '../../repo/deployer.js';
import { type GeneratorEntry, KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { declarationOf, type Resource } from '../../repo/objects.js';
import type { Repository } from '../../repo/repository.js';
import type { Tree } from '../../repo/tree.js';
import { isSops } from '../../yaml/edit/index.js';
import type { ValuesText } from '../values.js';
import { type Named, narrowed } from './choice.js';

export interface Reference {
  kind: string;
  name: string;
  namespace: string | null;
}

/** Those that a reference may mean. An object with no namespace gets one when it is deployed. */
export const meantBy = <T extends Named>({ name, namespace }: Reference, objects: readonly T[]): T[] =>
  narrowed(
    objects.filter((each) => each.name === name),
    (each) => each.namespace === namespace,
    (each) => each.namespace === null || namespace === null,
  );

/** An object, or a generator that makes one. */
type Holder = Resource & { generator?: GeneratorEntry; file?: string };

/** Where the references of an object are looked for. */
export interface Vicinity {
  /** What is built along with it. */
  build: Pick<Build, 'select'>;
  repository: Repository;
  tree: Tree;
  /** What the other deployers of its cluster give, as far as it refers to that. */
  neighbours?: Neighbours;
}

interface Neighbours {
  /** Each with its deployer. */
  builds: Map<Build, Deployer>;
  /** The folder from which nearness counts. */
  cluster: string;
  /** Whether only other clusters are given a file. */
  isElsewhere(file: string): boolean;
  /** Whether no cluster is, though the repository says what this one gets. */
  isIdle(file: string): boolean;
}

/** The objects of a kind, and the generators that make one, each with its file. */
const holdersOf = (kind: string, repository: Repository): (Holder & { file: string })[] =>
  repository.context.once(['holders', repository.root, kind], () => [
    ...repository.ofKind(kind).map((each) => ({ ...each, file: each.origin?.path ?? '' })),
    ...repository
      .kustomizations()
      .flatMap(({ file, generators }) =>
        generators
          .filter((each) => each.kind === kind)
          .map((generator) => ({ ...generator, group: '', object: {}, generator, file })),
      ),
  ]);

const REFERRED_KIND = /^(?:ConfigMap|Secret|HelmChart|\w+Repository)$/;

function referencesIn(value: unknown): { kind: string; name: string }[] {
  if (typeof value !== 'object' || value === null) return [];
  const [kind = '', name] = [textAt(value, 'kind'), textAt(value, 'name')];
  return name && REFERRED_KIND.test(kind) ? [{ kind, name }] : Object.values(value).flatMap(referencesIn);
}

/** Builds the deployers of one cluster that may hold what an object refers to, and its own build lacks. */
export async function neighboursOf(
  resource: Resource,
  deployer: Deployer,
  all: readonly Deployer[],
  { build, repository, tree }: Vicinity,
): Promise<Neighbours> {
  const own = lineageOf(deployer);
  const holdsIt = (each: Deployer): boolean =>
    !own.includes(each) && takesAny(each, [resource.origin?.path ?? ''], tree);
  const isAway = (each: Deployer): boolean => each.cluster !== deployer.cluster;
  const isNamesake = (each: Deployer): boolean =>
    each.resource !== undefined && each.resource.name === deployer.resource?.name;
  // One cluster is not given the same object twice, nor two deployers of one name.
  const twins = all.filter((each) => holdsIt(each) || (isAway(each) && isNamesake(each)));
  const otherClusters = new Set(twins.filter(isAway).map(({ cluster }) => cluster));
  const isForeign = (each: Deployer): boolean => twins.includes(each) || otherClusters.has(each.cluster);
  const takersOf = (file: string): Deployer[] =>
    all.filter((each) =>
      takesAny(each, [KUSTOMIZATION_NAMES.includes(basename(file)) ? dirname(file) : file], tree),
    );
  const files = referencesIn(resource.object.spec)
    .filter(({ kind, name }) => !ofKind(build, kind).some((each) => each.name === name))
    .flatMap(({ kind, name }) => holdersOf(kind, repository).filter((each) => each.name === name))
    .map(({ file }) => file);
  const near = [...new Set(files.flatMap(takersOf))].filter((each) => !isAway(each) && !isForeign(each));
  return {
    builds: new Map(
      await allOrFail(near.map(async (each) => [await buildDeployer(each, tree), each] as const)),
    ),
    cluster: deployer.cluster,
    isElsewhere: (file) => takersOf(file).length > 0 && takersOf(file).every(isForeign),
    isIdle: (file) =>
      deployer.resource !== undefined && takersOf(file).length === 0 && dirname(file) !== deployer.cluster,
  };
}

/** What a reference may mean: what is built beside the object, else elsewhere in its cluster, else the nearest in the repository. */
export function lookUpReference(
  reference: Reference,
  { build, repository, tree, neighbours }: Vicinity,
): Holder[] {
  for (const builds of [[build], [...(neighbours?.builds.keys() ?? [])]]) {
    const objects = builds.flatMap((each) => ofKind(each, reference.kind));
    const built = meantBy(reference, objects);
    if (built.length > 0) return built;
  }
  const alike = holdersOf(reference.kind, repository).filter(
    (each) => meantBy(reference, [each]).length > 0 && !neighbours?.isElsewhere(each.file),
  );
  const nearness = ({ file }: { file: string }): number => repository.nearness(file, neighbours?.cluster);
  const most = Math.max(...alike.map(nearness));
  const nearest = alike.filter((each) => nearness(each) === most);
  const found = meantBy(reference, nearest);
  for (const { file } of found) tree.context.files.dependOn(file);
  return found;
}

/** Kustomize renames an object in a release's `field` only if it is told of that field. */
export function renamed(
  reference: Reference,
  field: string,
  release: Resource,
  { build }: Vicinity,
): Diagnostic | undefined {
  const objects = ofKind(build, reference.kind);
  if (meantBy(reference, objects).length > 0) return undefined;
  // The release has the same prefix and suffix.
  const affixed = release.name?.replace(declarationOf(release).name ?? '', () => reference.name);
  const built = objects.find(({ name }) =>
    [reference.name, affixed].includes(name?.replace(/-[2-9b-t]{10}$/, '')),
  );
  if (!built) return undefined;
  const message = `${reference.kind} ${reference.name} is built as ${built.name}, though ${field} keeps the old name`;
  const fix = `add a nameReference for spec/${field}/name. Against a hash, its generator can have "options: {disableNameSuffixHash: true}"`;
  return warning('arrangement', message, fix, release.at);
}

type Content = Pick<ValuesText, 'text' | 'file'>;

/** The keys of a ConfigMap or Secret. */
export function contentsOf({ object, kind, generator }: Holder, tree: Tree): Map<string, Content> {
  const contents = new Map<string, Content>();
  if (!generator) {
    const encodings = { data: kind === 'Secret' ? 'base64' : 'utf8', stringData: 'utf8' } as const;
    for (const [field, encoding] of Object.entries(encodings))
      for (const [key, value] of Object.entries(dataAt(object, field)))
        contents.set(key, { text: Buffer.from(String(value ?? ''), encoding).toString() });
    return contents;
  }
  for (const [key, text] of generator.literals) contents.set(key, { text });
  for (const path of generator.envs.filter((each) => tree.has(each)))
    for (const [, key = '', text = ''] of tree.read({ path }).matchAll(/^\s*([\w.-]+)=(.*)/gm))
      contents.set(key, { text });
  for (const [key, path] of generator.files) {
    const file = physicalPath(path);
    if (tree.has(file)) contents.set(key, { text: tree.read({ path: file }), file });
  }
  return contents;
}

export const ENCRYPTED = /\bENC\[AES256_GCM,/;

/** The content of one key of a ConfigMap or Secret, or why it cannot be read. */
export function readKey(reference: Reference, key: string, surroundings: Vicinity): Content | string {
  const found = lookUpReference(reference, surroundings);
  if (found.length === 0) return 'is not in this repository';
  const contents = found.map((each) => contentsOf(each, surroundings.tree).get(key));
  if (found.some(({ object }) => isSops(object)) || contents.some((each) => ENCRYPTED.test(each?.text ?? '')))
    return 'is encrypted with SOPS';
  const idle = found.find(({ file }) => file && surroundings.neighbours?.isIdle(file))?.file;
  if (idle) return `is only in ${showPath(idle)}, which nothing is known to deploy`;
  if (new Set(contents.map((each) => each?.text)).size > 1) return 'is defined in several ways';
  return contents[0] ?? `has no key ${key}`;
}
