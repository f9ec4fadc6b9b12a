import type { Position } from '../../../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../../../diagnostics/failure.js';

const LIMITS = { hosts: 100_000, groups: 2_000 };
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

export const badHosts = (message: string, fix: string, at: Position): InputError =>
  badInput('bad-inventory', message, fix, at);

export function checkCount(what: keyof typeof LIMITS, count: number, at: Position): void {
  if (count <= LIMITS[what]) return;
  const message = `this makes more than the limit of ${LIMITS[what]} ${what}`;
  throw badInput('too-large', message, "check the ranges, or name only this cluster's hosts file", at);
}

function expandRange(range: string, at: Position): string[] {
  const [, begin = '', end, step = '1'] = /^(\d*|[a-z]):(\d+|[a-z])(?::([1-9]\d*))?$/i.exec(range) ?? [];
  const isAlphabetic = /\D/.test(begin);
  const width = /^0./.test(begin) ? begin.length : 0;
  if (!end || isAlphabetic !== /\D/.test(end) || (width > 0 && end.length !== width))
    throw badHosts(`[${range}] is not a range of hosts`, 'write it as [1:3], [01:10], [a:c] or [1:9:2]', at);
  const indexOf = (bound: string): number => (isAlphabetic ? LETTERS.indexOf(bound) : Number(bound));
  const length = Math.floor((indexOf(end) - indexOf(begin)) / Number(step)) + 1;
  checkCount('hosts', length, at);
  return Array.from({ length }, (_, count) => {
    const index = indexOf(begin) + count * Number(step);
    return isAlphabetic ? LETTERS.charAt(index) : String(index).padStart(width, '0');
  });
}

/** Ansible takes a port only off a well-formed name or address, whose ranges have both ends. Elsewhere it is part of the name. */
function withoutPort(pattern: string): string {
  const [, address, name] = /^(?:\[([^\]]*)\]|(.+)):\d+$/.exec(pattern) ?? [];
  const labels = name?.replace(/\[(?:\d+:\d+|[a-z]:[a-z])(?::\d+)?\]/gi, '0').split('.');
  const isName = labels?.every((label) => /^(?!-)[\p{L}\p{N}_-]+(?<![_-])$/u.test(label));
  return address ?? (isName ? name : undefined) ?? pattern;
}

/** The hosts that a pattern such as `node[01:03]:2222` stands for. */
export function expandHosts(pattern: string, at: Position): string[] {
  const pieces = withoutPort(pattern).split(/\[([^\]]*)\]/);
  if (pieces.some((piece) => /[[\]]/.test(piece)) || /(?<!:):$/.test(pattern)) {
    const fix = 'write a name, an address, or a range such as node[1:3]';
    throw badHosts(`"${pattern}" is not a host`, fix, at);
  }
  let names = [''];
  for (const [index, piece] of pieces.entries()) {
    const endings = index % 2 === 0 ? [piece] : expandRange(piece, at);
    checkCount('hosts', names.length * endings.length, at);
    names = names.flatMap((name) => endings.map((ending) => name + ending));
  }
  return names;
}
