import picomatch from 'picomatch';
import { Placeholders } from '../../charts/placeholders.js';
import { collecting } from '../../diagnostics/failure.js';
import { labelOf } from '../../kube/node-selection.js';
import { mapStrings, textAt, type Data } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import type { Variables } from '../../repo/deployer.js';
import { loadDocument } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';

/** `${VAR}` with one of bash's operators, which may hold another; and `$$`, which is an escape. */
export const VARIABLE = /\$\$|\$\{#?[A-Za-z_]\w*(?:[-:=^,#%/](?:[^{}]|\{[^{}]*\})*)?\}/g;

function trim(value: string, operator: string, glob: string): string {
  const isMatch = picomatch(glob || '\0', { bash: true, dot: true });
  const lengths = [...Array(value.length + 1).keys()];
  if (operator.length === 2) lengths.reverse();
  const fromStart = operator.startsWith('#');
  const cut =
    lengths.find((n) => isMatch(fromStart ? value.slice(0, n) : value.slice(value.length - n))) ?? 0;
  return fromStart ? value.slice(cut) : value.slice(0, value.length - cut);
}

function operate(value: string, operator: string, argument: string): string {
  const [from = '', to = ''] = argument.split(operator === ':' ? ':' : /(?<!\\)\//);
  const old = from.replaceAll('\\/', '/');
  const operations: Record<string, () => string> = {
    '^^': () => value.toUpperCase(),
    ',,': () => value.toLowerCase(),
    '^': () => value.charAt(0).toUpperCase() + value.slice(1),
    ',': () => value.charAt(0).toLowerCase() + value.slice(1),
    ':': () => value.slice(Number(from)).slice(0, to === '' ? undefined : Number(to)),
    '/': () => value.replace(old, () => to),
    '//': () => value.replaceAll(old, () => to),
    '/#': () => (value.startsWith(old) ? to + value.slice(old.length) : value),
    '/%': () => (value.endsWith(old) ? value.slice(0, value.length - old.length) + to : value),
  };
  return /^[#%]/.test(operator) ? trim(value, operator, argument) : (operations[operator]?.() ?? value);
}

/** What Flux puts in place of a placeholder. One whose variable is not known stays as it is. */
export function substitute(
  placeholder: string,
  valueOf: (name: string) => string | undefined,
  unknown: Set<string>,
): string {
  if (placeholder === '$$') return '$';
  const [, length, name = '', operator = '', argument = ''] =
    /^\$\{(#?)(\w+)(:?[-=]|\^\^?|,,?|##?|%%?|\/[/#%]?|:)?(.*)\}$/s.exec(placeholder) ?? [];
  const value = valueOf(name);
  if (/[-=]$/.test(operator))
    return value || argument.replace(VARIABLE, (inner) => substitute(inner, valueOf, unknown));
  if (value !== undefined) return length ? String(value.length) : operate(value, operator, argument);
  unknown.add(name);
  return placeholder;
}

/** Flux substitutes in an object's YAML text, so `${REPLICAS}` becomes a number. */
export const fillObject = (object: Data, placeholders: Placeholders): Data =>
  mapStrings(object, (typed) => {
    const text = placeholders.fill(typed);
    if (text === typed || printYaml(typed) !== `${typed}\n`) return text;
    const read = collecting([], () => loadDocument({ text, file: '', line: 1 }, { readAs: 'helm' }));
    return read === undefined ? text : read;
  }) as Data;

/** What an object tells kustomize-controller under a key, which may be an annotation or a label. */
export const settingsOf = (object: Data, key: string): string[] =>
  ['annotations', 'labels'].flatMap(
    (place) => textAt(object, 'metadata', place, `kustomize.toolkit.fluxcd.io/${key}`) ?? [],
  );

const isExempt = (object: Data): boolean => settingsOf(object, 'substitute').includes('disabled');

/**
 * The placeholders of an object. `variables` are its deployer's: null where that replaces none, and undefined where
 * there is no deployer to ask. `vars` give what they do not, and the names that neither has go to `unknown`.
 */
export function placeholdersOf(
  object: Data,
  variables: Variables | null | undefined,
  vars: Labels,
  unknown = new Set<string>(),
): Placeholders {
  const valueOf = (name: string): string | undefined => {
    const value = variables?.(name) ?? labelOf(vars, name);
    // A default is no answer where the cluster may have a value.
    if (value === undefined && variables) unknown.add(name);
    return value;
  };
  const isReplaced = !isExempt(object) && variables !== null;
  const pattern = variables ? VARIABLE : new RegExp(VARIABLE.source.replace('\\$\\$', '$&(?=\\{)'), 'g');
  return new Placeholders(pattern, (each) => (isReplaced ? substitute(each, valueOf, unknown) : each));
}

/** The same, but one with a default stays as it is too, where only the cluster knows its variable. */
export const certainPlaceholdersOf = (object: Data, variables: Variables, vars: Labels): Placeholders =>
  new Placeholders(VARIABLE, (placeholder) => {
    const unknown = new Set<string>();
    const text = placeholdersOf(object, variables, vars, unknown).fill(placeholder);
    return unknown.size > 0 ? placeholder : text;
  });
