import { dirname } from 'node:path';
import type { Placeholders } from '../../charts/placeholders.js';
import { unreadValues, type ReferencedValues, type Surroundings } from '../../charts/resource/reading.js';
import { notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { physicalPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import { dataAt, getAt, isData, listAt, textAt, type Data } from '../../kube/path.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import { generatorFiles, isOurValuesFile, type Found } from '../../repo/objects.js';
import { isSops } from '../../yaml/edit/index.js';
import { lookUp, meantBy, type Reference } from './references.js';

const GENERATORS = { ConfigMap: 'configMapGenerator', Secret: 'secretGenerator' };
const ENCRYPTED = /\bENC\[AES256_GCM,/;

/** The generators of a kustomization, each as an object of the kind that it makes. */
function generatorsIn(found: Found): Found[] {
  const { origin, object } = found;
  if (!origin || kustomizationIn(dirname(origin.path)) !== origin.path) return [];
  return Object.entries(GENERATORS).flatMap(([kind, key]) =>
    listAt(object, key).map((generator) => ({
      ...found,
      kind,
      name: textAt(generator, 'name') ?? null,
      namespace: textAt(object, 'namespace') ?? textAt(generator, 'namespace') ?? null,
      object: { generator },
    })),
  );
}

type Content = Pick<ReferencedValues, 'text' | 'file'> | undefined;

function contentOf({ object, kind, origin }: Found, key: string, { context }: Surroundings): Content {
  if (origin && object.generator) {
    const file = generatorFiles(object.generator, dirname(origin.path)).find(
      (each) => each.key === key,
    )?.path;
    if (file && !kindOf(file)) return isOurValuesFile(file, context) ? { text: '', file } : undefined;
    if (file) return { text: context.inputs.read({ path: file }), file: physicalPath(file) };
    const literal = listAt(object.generator, 'literals').find((each) => String(each).startsWith(`${key}=`));
    return literal === undefined ? undefined : { text: String(literal).slice(key.length + 1) };
  }
  const plain = getAt(object, [kind === 'Secret' ? 'stringData' : 'data', key]);
  if (plain !== undefined) return { text: String(plain ?? '') };
  const encoded = dataAt(object, 'data')[key];
  return encoded === undefined ? undefined : { text: Buffer.from(String(encoded), 'base64').toString() };
}

/** Kustomize renames a generated object in `valuesFrom` only if it is told of that field. */
const missesHash = (reference: Reference, { catalog: { objects } }: Surroundings): boolean =>
  meantBy(reference, objects).length === 0 &&
  objects.some(
    ({ kind, name }) => kind === reference.kind && name?.replace(/-[2-9b-t]{10}$/, '') === reference.name,
  );

/** The content of one key, or why it cannot be read. */
function read(reference: Reference, key: string, surroundings: Surroundings): NonNullable<Content> | string {
  const { repository } = surroundings;
  const found = lookUp(reference, surroundings, () =>
    repository.objects().flatMap((each) => [each, ...generatorsIn(each)]),
  );
  if (found.length === 0) return 'is not in this repository';
  const contents = found.map((each) => contentOf(each, key, surroundings));
  if (found.some(({ object }) => isSops(object)) || contents.some((each) => ENCRYPTED.test(each?.text ?? '')))
    return 'is encrypted with SOPS';
  if (new Set(contents.map((each) => each?.text)).size > 1) return 'is defined in several ways';
  return contents[0] ?? `has no key ${key}`;
}

/** As helm-controller sets a `targetPath`. */
function setFlag(path: string, text: string, isLiteral: boolean): string {
  if (isLiteral) return `--set-string=${path}=${text.replace(/[\\,[\]{}]/g, '\\$&')}`;
  const isQuoted = /^(["']).*\1$/s.test(text);
  return isQuoted ? `--set-string=${path}=${text.replace(/^["']+|["']+$/g, '')}` : `--set=${path}=${text}`;
}

/** Reads `valuesFrom`. A `targetPath` outranks all other values, so it becomes a flag. */
export function readValuesFrom(
  release: Found,
  surroundings: Surroundings,
  placeholders: Placeholders,
  findings: Diagnostic[],
): { layers: ReferencedValues[]; flags: string[] } {
  const layers: ReferencedValues[] = [];
  const flags: string[] = [];
  for (const entry of listAt(release.object, 'spec', 'valuesFrom').filter((each): each is Data =>
    isData(each),
  )) {
    const [kind = '', name = '', key = 'values.yaml', path] = ['kind', 'name', 'valuesKey', 'targetPath']
      .map((field) => textAt(entry, field))
      .map((text) => text && placeholders.fill(text));
    const reference = { kind, name, namespace: release.namespace };
    if (missesHash(reference, surroundings)) {
      const message = `${kind} ${name} is built with a hash after its name, which valuesFrom lacks`;
      const fix =
        'give its generator "options: {disableNameSuffixHash: true}", or add a nameReference for spec/valuesFrom/name';
      findings.push(warning('hashed-name', message, fix, release.at));
      if (surroundings.isDeployed) continue;
    }
    const content = read(reference, key, surroundings);
    if (typeof content === 'string') {
      const make = entry.optional === true && content.includes('not in') ? notice : warning;
      findings.push(unreadValues(`${kind} ${name} of valuesFrom ${content}`, release.at, make));
    } else if (path) flags.push(setFlag(path, placeholders.fill(content.text), entry.literal === true));
    else layers.push({ ...content, name: `${kind} ${name} (${key})`, typed: content.text });
  }
  return { layers, flags };
}
