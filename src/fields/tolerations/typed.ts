import { error, warning } from '../../diagnostics/diagnostic.js';
import { chooseFrom, closest } from '../../diagnostics/suggest.js';
import { isData, type Data } from '../../kube/path.js';
import { shorthandToleration, splitTaint } from '../../kube/shorthand.js';
import {
  EFFECTS,
  isTolerationField,
  type Taint,
  type Toleration,
  TOLERATION_FIELDS,
} from '../../kube/toleration.js';
import { taintProblems, tolerationProblems, type Problem } from '../../kube/validation.js';
import type { Cursor } from '../../spec/cursor.js';

/** Reports problems with the fields of a toleration or taint. True when none is an error. */
export function reportProblems(problems: Problem[], fields: Toleration, cursor: Cursor): boolean {
  for (const { field, code, message, fix, conditional } of problems) {
    const advice = typeof fix === 'string' ? fix : chooseFrom(String(fields[field]), fix);
    cursor.diagnostics.push((conditional ? warning : error)(code, message, advice, cursor.in(field).at));
  }
  return problems.every((problem) => problem.conditional);
}

function missingEffect(text: string, cursor: Cursor): undefined {
  const stem = text.replace(/:$/, '');
  const fix = `add one of ${EFFECTS.join(', ')}, as in ${stem}:NoSchedule, or write ${stem}:* for every effect`;
  return cursor.fail('missing-effect', `the effect is missing from ${JSON.stringify(text)}`, fix);
}

export function unknownTolerationField(key: string, value: unknown, cursor: Cursor): undefined {
  // `- key=value:` is a mapping to YAML.
  if (value === null && key.includes('=')) return missingEffect(key, cursor);
  const isShorthand =
    typeof value === 'string' && closest(value, EFFECTS) && !closest(key, TOLERATION_FIELDS);
  const fix = isShorthand
    ? `remove the space after the colon: ${key}:${value}`
    : chooseFrom(key, TOLERATION_FIELDS);
  cursor.fail('unknown-key', `unknown key "${key}" in a toleration`, fix, cursor.keyAt);
}

function readShorthand(text: string, cursor: Cursor): Toleration | undefined {
  const parts = splitTaint(text);
  if (parts.key === '' || parts.key === '*') {
    const fix = 'write key=value:Effect or key:Effect. To match every key, use the set "everything"';
    return cursor.fail('missing-key', `${JSON.stringify(text)} has no key`, fix);
  }
  if (text.endsWith('-')) {
    const message = `${JSON.stringify(text)} ends in "-", which takes a taint away only in "kubectl taint"`;
    const fix = `to take a toleration out, write remove: [${JSON.stringify(text.slice(0, -1))}] in the spec`;
    return cursor.fail(parts.effect === undefined ? 'missing-effect' : 'invalid-value', message, fix);
  }
  if (parts.effect !== undefined) return shorthandToleration(parts);
  return missingEffect(text, cursor);
}

function readFields(typed: Data, cursor: Cursor): Toleration | undefined {
  // The schema check blanks a field once it has reported it.
  if (Object.values(typed).includes(undefined)) return undefined;
  const before = cursor.diagnostics.length;
  for (const [key, value] of Object.entries(typed)) {
    if (!isTolerationField(key)) unknownTolerationField(key, value, cursor.in(key));
    else if (typeof value === 'object' && value !== null)
      cursor.in(key).fail('wrong-type', `"${key}" must be one value`, 'write one toleration for each');
  }
  const fields = Object.entries(typed).filter(([, value]) => value !== null);
  return cursor.diagnostics.length === before ? Object.fromEntries(fields) : undefined;
}

/** A toleration or its shorthand, judged as the API server would judge it. */
export function readToleration(typed: unknown, cursor: Cursor): Toleration | undefined {
  if (typeof typed !== 'string' && !isData(typed)) {
    return cursor.fail('wrong-type', 'this is not a toleration', 'write a mapping, or key=value:Effect');
  }
  const toleration = typeof typed === 'string' ? readShorthand(typed, cursor) : readFields(typed, cursor);
  const isValid = toleration && reportProblems(tolerationProblems(toleration), toleration, cursor);
  return isValid ? toleration : undefined;
}

/** A taint, from the grammar of `kubectl taint` or from its fields. */
export function readTaint(typed: string | Data, cursor: Cursor): Taint | undefined {
  const { key, value, effect } = typeof typed === 'string' ? splitTaint(typed) : (typed as Partial<Taint>);
  const taint = { key: key ?? '', ...(value && { value }), effect: effect ?? '' };
  return reportProblems(taintProblems(taint), taint, cursor) ? taint : undefined;
}
