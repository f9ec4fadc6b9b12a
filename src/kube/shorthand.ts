import type { Toleration } from './toleration.js';

/** The parts of `key[=value][:effect]`, unjudged. */
export interface TaintText {
  key: string;
  value?: string;
  effect?: string;
}

/** Splits the grammar of `kubectl taint`. A `${VAR:=default}` placeholder is never split. */
export function splitTaint(text: string): TaintText {
  const masked = text.replace(/\$\{[^{}]*\}/g, (placeholder) => '_'.repeat(placeholder.length));
  const colon = masked.lastIndexOf(':');
  const end = colon === -1 ? text.length : colon;
  const equals = masked.slice(0, end).indexOf('=');
  const effect = text.slice(end + 1);
  return {
    key: text.slice(0, equals === -1 ? end : equals),
    ...(equals !== -1 && { value: text.slice(equals + 1, end) }),
    ...(effect !== '' && { effect }),
  };
}

export const shorthandToleration = ({ key, value, effect }: TaintText): Toleration => ({
  key,
  ...(value === undefined ? { operator: 'Exists' } : { operator: 'Equal', value }),
  ...(effect !== undefined && effect !== '*' && { effect }),
});
