import { isDeepStrictEqual } from 'node:util';
import type { Placeholders } from '../../charts/placeholders.js';
import type { Surroundings } from '../../charts/resource/controller.js';
import { renamed, lookUpReference, readKey } from '../../charts/resource/references.js';
import { unreadValues } from '../../charts/unread-values.js';
import { loadValues, type Unknowns, type ValuesText } from '../../charts/values.js';
import { type Diagnostic, holding } from '../../diagnostics/diagnostic.js';
import { type Data, dataAt, depthPresent, getAt, isData, listAt, textAt, withAt } from '../../kube/path.js';
import { ofKind } from '../../repo/built.js';
import { unread } from '../../repo/field-table.js';
import type { Resource } from '../../repo/objects.js';
import { placeholdersOf } from './substitution.js';

/** Values from another object, with its placeholders filled as that object asks. */
type Referred = ValuesText & { filled: string };

const isQuoted = (text: string): boolean => /^(["']).*\1$/s.test(text);
const unquoted = (text: string): string => text.replace(/^["']+|["']+$/g, '');

/** As helm-controller sets a `targetPath`. */
function setFlag(path: string, text: string, isLiteral: boolean): string {
  if (isLiteral) return `--set-string=${path}=${text.replace(/[\\,[\]{}]/g, '\\$&')}`;
  return isQuoted(text) ? `--set-string=${path}=${unquoted(text)}` : `--set=${path}=${text}`;
}

/** Undefined for a `targetPath` that leads into a list, or that is more than one. */
const stepsOf = (path: string): string[] | undefined =>
  /[[\]=,]/.test(path) ? undefined : path.split(/(?<!\\)\./).map((step) => step.replaceAll('\\.', '.'));

/** A `targetPath` as values, where that is plain to see. */
function asValues(path: string, text: string, isLiteral: boolean): Data | undefined {
  const steps = stepsOf(path);
  if (!steps || (!isLiteral && /[,\\]|^\{/.test(text))) return undefined;
  const isTyped = /^(?:true|false|null|0|-?[1-9]\d{0,14})$/i.test(text);
  const value = isTyped ? JSON.parse(text.toLowerCase()) : isQuoted(text) ? unquoted(text) : text;
  return withAt({}, steps, isLiteral ? text : value) as Data;
}

/** An object is filled by the deployer that has it, which need not be that of the release. */
function variablesFor(
  holder: Resource,
  { variables, theirVariables }: Surroundings,
): Surroundings['variables'] {
  const own = [...(theirVariables ?? [])].find(([build]) => ofKind(build, holder.kind).includes(holder));
  return own ? own[1] : variables;
}

/**
 * Reads `valuesFrom`. Flux merges spec.values in before a `targetPath` and again at the end, and so spec.values wins.
 * But the first `targetPath` writes into spec.values itself where that has a parent which no earlier reference has, and then wins.
 */
export function readValuesFrom(
  release: Resource,
  surroundings: Surroundings,
  placeholders: Placeholders,
  findings: Diagnostic[],
): { stack: Referred[]; flags: string[]; unknowns: Unknowns[] } {
  const { run } = surroundings.job;
  const unknowns: Unknowns[] = [];
  const stack: Referred[] = [];
  const flags: string[] = [];
  let hasTargeted = false;
  /** A `targetPath` that would win once spec.values had its parent. */
  let loser: { path: string; values: Data } | undefined;
  const filled = (): Data => loadValues(stack.map((given) => ({ ...given, text: given.filled })));
  const inline = dataAt(release.object, 'spec', 'values');
  const doubt = (cause: string): Diagnostic => unread(cause, 'set that value in one place', release.at);

  function setTarget(name: string, path: string, text: string, isLiteral: boolean): void {
    const parent = path.split(/(?<!\\)\./).slice(0, -1);
    const depth = depthPresent(filled(), parent);
    const mayWin = !hasTargeted && depth < parent.length;
    const wins = mayWin && isData(getAt(inline, parent.slice(0, depth + 1)));
    const values = wins ? undefined : asValues(path, text, isLiteral);
    hasTargeted = true;
    if (values) {
      if (mayWin) loser = { path, values };
      stack.push({ name, text: JSON.stringify(values), filled: JSON.stringify(values) });
      return;
    }
    flags.push(setFlag(path, text, isLiteral));
    if (!wins && getAt(inline, [...parent, path.split('.').at(-1) ?? '']) !== undefined)
      findings.push(doubt(`whether spec.values or the targetPath ${path} wins`));
  }

  for (const entry of listAt(release.object, 'spec', 'valuesFrom').filter(isData)) {
    const [kind = '', name = '', key = 'values.yaml', path] = ['kind', 'name', 'valuesKey', 'targetPath']
      .map((field) => textAt(entry, field))
      .map((text) => text && placeholders.fill(text));
    const reference = { kind, name, namespace: release.namespace };
    const dangling = renamed(reference, 'valuesFrom', release, surroundings);
    if (dangling) findings.push(dangling);
    if (dangling && surroundings.deployer) continue;
    const content = readKey(reference, key, surroundings);
    if (typeof content === 'string') {
      const finding = unreadValues(`${kind} ${name} of valuesFrom ${content}`, release.at);
      const target = path && stepsOf(path);
      findings.push(finding);
      if (target) unknowns.push({ finding, values: [{ path: target }] });
      continue;
    }
    const [holder = release] = lookUpReference(reference, surroundings);
    const label = `${kind} ${name} (${key})`;
    const unknown = new Set<string>();
    const text = placeholdersOf(holder.object, variablesFor(holder, surroundings), run.vars, unknown).fill(
      content.text,
    );
    // Where the release's deployer would fill it alike, its placeholders can be repeated and sampled.
    const ofRelease = new Set<string>();
    const isAlike =
      placeholdersOf(release.object, surroundings.variables, run.vars, ofRelease).fill(content.text) ===
        text && [...unknown].every((each) => ofRelease.has(each));
    if (isAlike) placeholders.fill(content.text);
    else if (unknown.size > 0)
      findings.push(unreadValues(`${label} holds variables that only the cluster knows`, release.at));
    if (path) setTarget(label, path, text, entry.literal === true);
    else
      stack.push({ ...content, ...(!isAlike && { text }), name: label, typed: content.text, filled: text });
  }
  const steps = stepsOf(loser?.path ?? '') ?? [];
  if (loser && !isDeepStrictEqual(getAt(filled(), steps), getAt(loser.values, steps))) {
    const cause = `a later reference overrides the targetPath ${loser.path}, but only until spec.values has the key ${steps[0]}`;
    findings.push(holding(doubt(cause)));
  }
  return { stack, flags, unknowns };
}
