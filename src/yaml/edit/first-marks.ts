// The first spelling of marks, which users' files may still hold: `owns /1@sum`, where the sum is of the value's text.

import type { YamlPath } from '../located.js';
import { canonical } from './data.js';
import { TOLERATION_KEYS } from './known-fields.js';
import { checksum, STRING, unquoted } from './mark-syntax.js';

const OWNED = String.raw` ((?:/(?:[\w.!~*'()-]|%[\dA-F]{2})*)+)@([\da-z]{6})(?:=(${STRING}))?`;
export const OWNS = `owns(?<owned>(?:${OWNED})+)`;

const percentDecoded = (step: string): string => new URLSearchParams(`step=${step}`).get('step') ?? '';

export const readOwned = (text: string, eol: string): { path: YamlPath; holds: string; was?: string }[] =>
  [...text.matchAll(new RegExp(OWNED, 'g'))].map(([, path = '', sum, was]) => ({
    path: path.split('/').slice(1).map(percentDecoded),
    holds: `@${sum}`,
    was: was && unquoted(was, eol),
  }));

const ordersOf = (keys: readonly string[]): string[][] =>
  keys.length === 0
    ? [[]]
    : keys.flatMap((key) => ordersOf(keys.filter((other) => other !== key)).map((rest) => [key, ...rest]));

/** If a formatter has been at the text, its data gives it again, in one of the orders of a toleration's fields. */
export function isOwned(
  holds: string,
  typed: string,
  data: unknown,
  write: (data: unknown) => string,
): boolean {
  if (!holds.startsWith('@')) return false;
  const fits = (text: string): boolean => holds === `@${checksum(text.replace(/\s/g, ''))}`;
  const fitsIn = (order: string[]): boolean => fits(write(canonical(data, order)));
  return fits(typed) || fits(write(data)) || ordersOf(TOLERATION_KEYS).some(fitsIn);
}
