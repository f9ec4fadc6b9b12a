import type { Inline, Surroundings } from '../../charts/resource/controller.js';
import { inString } from '../../charts/resource/inline.js';
import { renamed, readKey } from '../../charts/resource/references.js';
import { unreadValues } from '../../charts/unread-values.js';
import { loadValues, type ValuesText } from '../../charts/values.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { dataAt, getAt, isData, listAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { Resource } from '../../repo/objects.js';

function contentOf(resource: Resource): Required<Pick<Inline, 'path' | 'text'>> {
  const path = ['spec', 'valuesContent'];
  const text = getAt(resource.object, path) ?? '';
  if (typeof text === 'string') return { path, text };
  const message = `spec.valuesContent of ${describe(resource)} is not a string`;
  throw badInput('wrong-type', message, 'write "valuesContent: |", with the values below it', resource.at);
}

/** `values` outranks `valuesContent`, but older controllers lack it, so it is written only where it is in use. */
export const inlineOf = (resource: Resource): Inline =>
  Object.keys(dataAt(resource.object, 'spec', 'values')).length > 0
    ? { path: ['spec', 'values'] }
    : contentOf(resource);

/** The values inside a HelmChart or a HelmChartConfig, from the lowest precedence. */
export function inlineValues(resource: Resource): ValuesText[] {
  const inline = contentOf(resource);
  const content = { name: `valuesContent of ${describe(resource)}`, text: inline.text };
  // A mistake is found here, where its place is known.
  inString(resource, inline, () => loadValues([content]));
  const values = getAt(resource.object, ['spec', 'values']) ?? {};
  if (isData(values))
    return [content, { name: `values of ${describe(resource)}`, text: JSON.stringify(values) }];
  const message = `spec.values of ${describe(resource)} is not a mapping`;
  throw badInput('wrong-type', message, 'write "key: value" lines below it, without a "|"', resource.at);
}

/** Those of `valuesSecrets`, which outrank the inline ones. */
export function secretValues(
  resource: Resource,
  surroundings: Surroundings,
  findings: Diagnostic[],
): ValuesText[] {
  return listAt(resource.object, 'spec', 'valuesSecrets').flatMap((entry) => {
    const name = textAt(entry, 'name') ?? '';
    // The controller keeps the inline values in a Secret of this name, and does not read it twice.
    if (name === `chart-values-${resource.name}`) return [];
    const reference = { kind: 'Secret', name, namespace: resource.namespace };
    const dangling = renamed(reference, 'valuesSecrets', resource, surroundings);
    if (dangling) findings.push(dangling);
    if (dangling && surroundings.deployer) return [];
    return listAt(entry, 'keys').flatMap((key) => {
      const content = readKey(reference, String(key), surroundings);
      if (typeof content !== 'string')
        return { ...content, name: `Secret ${name} (${key})`, typed: content.text };
      const cause = `Secret ${name} of valuesSecrets ${content}`;
      findings.push(unreadValues(cause, resource.at));
      return [];
    });
  });
}

/** `set`, as the controller hands it to helm: all but whole numbers, booleans and null is text, commas included. */
export function setFlags({ object }: Resource): string[] {
  const settings = dataAt(object, 'spec', 'set');
  return Object.keys(settings)
    .sort()
    .map((key) => {
      const text = String(settings[key]);
      if (typeof settings[key] === 'number' || /^(?:true|false|null)$/i.test(text))
        return `--set=${key}=${text}`;
      return `--set-string=${key}=${text.replace(/\\*,/g, (run) => (run.length % 2 === 1 ? `\\${run}` : run))}`;
    });
}
