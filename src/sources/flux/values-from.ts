import type { Placeholders } from '../../charts/placeholders.js';
import type { Surroundings } from '../../charts/resource/controller.js';
import { ABSENT, meantBy, readKey, type Reference } from '../../charts/resource/references.js';
import { unreadValues } from '../../charts/unread-values.js';
import type { ValuesText } from '../../charts/values.js';
import { notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { isData, listAt, textAt, type Data } from '../../kube/path.js';
import { ofKind } from '../../repo/build.js';
import type { Resource } from '../../repo/objects.js';

/** Kustomize renames a generated object in `valuesFrom` only if it is told of that field. */
function missesHash(reference: Reference, { build }: Surroundings): boolean {
  const objects = ofKind(build, reference.kind);
  return (
    meantBy(reference, objects).length === 0 &&
    objects.some(({ name }) => name?.replace(/-[2-9b-t]{10}$/, '') === reference.name)
  );
}

/** As helm-controller sets a `targetPath`. */
function setFlag(path: string, text: string, isLiteral: boolean): string {
  if (isLiteral) return `--set-string=${path}=${text.replace(/[\\,[\]{}]/g, '\\$&')}`;
  const isQuoted = /^(["']).*\1$/s.test(text);
  return isQuoted ? `--set-string=${path}=${text.replace(/^["']+|["']+$/g, '')}` : `--set=${path}=${text}`;
}

/** Reads `valuesFrom`. A `targetPath` outranks all other values, so it becomes a flag. */
export function readValuesFrom(
  release: Resource,
  surroundings: Surroundings,
  placeholders: Placeholders,
  findings: Diagnostic[],
): { stack: ValuesText[]; flags: string[] } {
  const stack: ValuesText[] = [];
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
      if (surroundings.deployer) continue;
    }
    const content = readKey(reference, key, surroundings);
    if (typeof content === 'string') {
      const make = entry.optional === true && content === ABSENT ? notice : warning;
      findings.push(unreadValues(`${kind} ${name} of valuesFrom ${content}`, release.at, make));
    } else if (path) flags.push(setFlag(path, placeholders.fill(content.text), entry.literal === true));
    else stack.push({ ...content, name: `${kind} ${name} (${key})`, typed: content.text });
  }
  return { stack, flags };
}
