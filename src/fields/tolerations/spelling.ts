import type { Position } from '../../diagnostics/diagnostic.js';
import { badInput, tried } from '../../diagnostics/failure.js';
import { shorthandToleration, splitTaint } from '../../kube/shorthand.js';
import { formatToleration, isTimed, isTolerationList, type Toleration } from '../../kube/toleration.js';
import type { Spelling } from '../../kube/values.js';
import { loadStream } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';

function asTaint(toleration: Toleration, at?: Position): string {
  const { key = '', operator, value = '', effect = '' } = toleration;
  if (!isTimed(toleration) && operator !== 'Lt' && operator !== 'Gt') {
    return `${key}${operator === 'Exists' ? '' : `=${value}`}:${effect}`;
  }
  const message = `${formatToleration(toleration)} cannot be written as a taint`;
  const fix = 'leave that entry out of this component, or use another "as"';
  throw badInput('invalid-toleration', message, fix, at);
}

function fromTaint(text: string): Toleration {
  const { key, ...rest } = shorthandToleration(splitTaint(text));
  return key ? { key, ...rest } : rest;
}

/** A list as a chart's value. */
export function spell(list: readonly Toleration[], as: Spelling, at?: Position): unknown {
  if (as === 'list') return list;
  if (as === 'json') return JSON.stringify(list);
  if (as === 'taints') return list.map((toleration) => asTaint(toleration, at)).join(';');
  if (as === 'taint-list') return list.map((toleration) => asTaint(toleration, at));
  return list.length > 0 ? printYaml(list) : '';
}

/** The list that a chart's value holds. Undefined when it holds something else. */
export function unspell(value: unknown, as: Spelling): Toleration[] | undefined {
  if (value === undefined || value === null || JSON.stringify(value) === '{}') return [];
  if (as === 'taint-list')
    return Array.isArray(value) && value.every((each) => typeof each === 'string')
      ? value.map(fromTaint)
      : undefined;
  if (typeof value !== 'string') return isTolerationList(value) ? value : undefined;
  if (as === 'taints') return value.split(';').flatMap((text) => (text.trim() ? fromTaint(text.trim()) : []));
  return tried(() => {
    const [list = []] = loadStream(value, 'a value', { readAs: 'helm' });
    return isTolerationList(list) ? list : undefined;
  });
}
