import { type Code, MEANINGS } from '../diagnostics/codes.js';
import { chooseFrom } from '../diagnostics/suggest.js';
import { Cursor } from './cursor.js';
import { readMatch } from './layer.js';
import type { Acceptance } from './model.js';
import type { Acceptance as TypedAcceptance } from './schema-type.js';

/** These say that a pod or a build is known to be wrong. */
const KNOWN_FAULTS: readonly string[] = [
  'lost',
  'missing',
  'doubled',
  'unwanted',
  'not-removed',
  'misordered',
  'malformed',
  'not-rendered',
  'build-failed',
  'source-failed',
  'other-change',
  'arrangement',
  'stale',
  'would-leak',
] satisfies Code[];

export function readAcceptance(typed: Partial<TypedAcceptance>, cursor: Cursor): Acceptance | undefined {
  const { code, match, path, component, because } = typed;
  if (code === undefined) return undefined;
  const codes = Object.keys(MEANINGS).filter((each) => !KNOWN_FAULTS.includes(each));
  if (KNOWN_FAULTS.includes(code)) {
    const message = `"${code}" cannot be accepted, since it means that a pod or a build is known to be wrong`;
    const fix = 'fix the cause, or leave the pod alone by a workload rule with "skip: true"';
    return cursor.in('code').fail('invalid-value', message, fix);
  }
  if (!codes.includes(code))
    return cursor.in('code').fail('invalid-value', `there is no code "${code}"`, chooseFrom(code, codes));
  if (because?.trim() === '')
    cursor.in('because').fail('wrong-type', '"because" is empty', 'say why this is safe');
  return { code, ...(match && { match: readMatch(match) }), path, component, at: cursor.at };
}
