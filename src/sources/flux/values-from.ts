import type { Placeholders } from '../../charts/placeholders.js';
import type { Surroundings } from '../../charts/resource/controller.js';
import { ABSENT, hashedName, readKey } from '../../charts/resource/references.js';
import { unreadValues } from '../../charts/unread-values.js';
import type { ValuesText } from '../../charts/values.js';
import { notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { isData, listAt, textAt, type Data } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';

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
    const hashed = hashedName(reference, 'valuesFrom', release, surroundings);
    if (hashed) findings.push(hashed);
    if (hashed && surroundings.deployer) continue;
    const content = readKey(reference, key, surroundings);
    if (typeof content === 'string') {
      const make = entry.optional === true && content === ABSENT ? notice : warning;
      findings.push(unreadValues(`${kind} ${name} of valuesFrom ${content}`, release.at, make));
    } else if (path) flags.push(setFlag(path, placeholders.fill(content.text), entry.literal === true));
    else stack.push({ ...content, name: `${kind} ${name} (${key})`, typed: content.text });
  }
  return { stack, flags };
}
