import { dirname, join } from 'node:path';
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { dataAt } from '../../kube/path.js';
import type { Identity } from '../../kube/workload.js';
import { ofKind } from '../../repo/build.js';
import { valuesFileOf } from '../../repo/job.js';
import { kustomizationIn, type GeneratorEntry } from '../../repo/kustomization.js';
import type { Resource } from '../../repo/objects.js';
import type { Tree } from '../../repo/tree.js';
import { isSops } from '../../yaml/edit/index.js';
import { printFlow } from '../../yaml/print.js';
import type { ValuesText } from '../values.js';
import { narrowed } from './choice.js';
import type { Surroundings } from './controller.js';

export interface Reference {
  kind: string;
  name: string;
  namespace: string | null;
}

type Named = Pick<Identity, 'name' | 'namespace'>;

/** Those that a reference may mean. An object with no namespace gets one when it is deployed. */
export const meantBy = <T extends Named>({ name, namespace }: Reference, objects: readonly T[]): T[] =>
  narrowed(
    objects.filter((each) => each.name === name),
    (each) => each.namespace === namespace,
    (each) => each.namespace === null || namespace === null,
  );

/** An object, or a generator that makes one. */
type Holder = Resource & { generator?: GeneratorEntry; file?: string };

/** What a reference may mean: those that are built beside the release, else the nearest in the repository. */
export function lookUpReference(reference: Reference, { build, repository, tree }: Surroundings): Holder[] {
  const beside = meantBy(reference, ofKind(build, reference.kind));
  if (beside.length > 0) return beside;
  const generated = repository
    .kustomizations()
    .flatMap(({ file, generators }) =>
      generators
        .filter(({ kind }) => kind === reference.kind)
        .map((generator) => ({ ...generator, group: '', object: {}, generator, file })),
    );
  const written = repository
    .ofKind(reference.kind)
    .map((each) => ({ ...each, file: each.origin?.path ?? '' }));
  const alike = [...written, ...generated].filter((each) => meantBy(reference, [each]).length > 0);
  const nearest = Math.max(...alike.map(({ file }) => repository.nearness(file)));
  const found = meantBy(
    reference,
    alike.filter(({ file }) => repository.nearness(file) === nearest),
  );
  for (const { file } of found) tree.context.inputs.add(file);
  return found;
}

/** Kustomize renames a generated object in a release's `field` only if it is told of that field. */
export function hashedName(
  reference: Reference,
  field: string,
  { at }: Resource,
  { build }: Surroundings,
): Diagnostic | undefined {
  const objects = ofKind(build, reference.kind);
  const isHashed = objects.some(({ name }) => name?.replace(/-[2-9b-t]{10}$/, '') === reference.name);
  if (!isHashed || meantBy(reference, objects).length > 0) return undefined;
  const message = `${reference.kind} ${reference.name} is built with a hash after its name, which ${field} lacks`;
  const fix = `give its generator "options: {disableNameSuffixHash: true}", or add a nameReference for spec/${field}/name`;
  return warning('hashed-name', message, fix, at);
}

type Content = Pick<ValuesText, 'text' | 'file'>;

/** The keys of a ConfigMap or Secret. */
function contentsOf({ object, kind, generator }: Holder, tree: Tree): Map<string, Content> {
  if (generator) {
    const files = [...generator.files]
      .map(([key, path]) => [key, physicalPath(path)] as const)
      .filter(([, path]) => tree.has(path));
    return new Map<string, Content>([
      ...[...generator.literals].map(([key, text]) => [key, { text }] as const),
      ...files.map(([key, file]) => [key, { text: tree.read({ path: file }), file }] as const),
    ]);
  }
  const entries = (field: string, encoding: BufferEncoding): [string, Content][] =>
    Object.entries(dataAt(object, field)).map(([key, value]) => [
      key,
      { text: Buffer.from(String(value ?? ''), encoding).toString() },
    ]);
  return new Map([
    ...entries('data', kind === 'Secret' ? 'base64' : 'utf8'),
    ...entries('stringData', 'utf8'),
  ]);
}

const ENCRYPTED = /\bENC\[AES256_GCM,/;
export const ABSENT = 'is not in this repository';

/** The content of one key of a ConfigMap or Secret, or why it cannot be read. */
export function readKey(reference: Reference, key: string, surroundings: Surroundings): Content | string {
  const found = lookUpReference(reference, surroundings);
  if (found.length === 0) return ABSENT;
  const contents = found.map((each) => contentsOf(each, surroundings.tree).get(key));
  if (found.some(({ object }) => isSops(object)) || contents.some((each) => ENCRYPTED.test(each?.text ?? '')))
    return 'is encrypted with SOPS';
  if (new Set(contents.map((each) => each?.text)).size > 1) return 'is defined in several ways';
  return contents[0] ?? `has no key ${key}`;
}

/** The line that has a kustomization make a ConfigMap or Secret of our values file. */
export function generatorWiring(
  key: string,
  resource: Resource,
  { job, build, repository }: Surroundings,
): { name: string; line: string } {
  const isFile = resource.origin && build.graph.tops.includes(resource.origin.path);
  const folder = job.target.via?.path ?? (isFile ? dirname(resource.origin?.path ?? '') : repository.start);
  const name = `${resource.name}-tolerations`;
  const generator = {
    name,
    ...(resource.namespace !== null && { namespace: resource.namespace }),
    files: [`values.yaml=${wayFrom(folder, valuesFileOf(job))}`],
    options: { disableNameSuffixHash: true },
  };
  const kustomization = showPath(kustomizationIn(folder) ?? join(folder, 'kustomization.yaml'));
  return { name, line: `add to ${kustomization}: ${key}: ${printFlow([generator])}` };
}
