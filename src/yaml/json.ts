// `JSON.parse` reads JSON many times faster than a YAML parser. Where the two would differ, this gives up.

import { MAX_DEPTH } from './limits.js';

const OPENING = /^(?:---\r?\n)?(?=[{[])/;
/** YAML wants a key and its colon on one line. */
const STRAY_COLON = /[\r\n][ \t]*:/;

function keysWritten(json: string): number {
  const string = /"[^"\\]*(?:\\.[^"\\]*)*"[ \t]*/g;
  let keys = 0;
  while (string.test(json)) if (json[string.lastIndex] === ':') keys++;
  return keys;
}

/** NaN for what is left to the YAML parser: deep nesting, and numbers that it reads otherwise. */
function keysRead(value: unknown, depth: number): number {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0) ? 0 : NaN;
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > MAX_DEPTH / 4) return NaN;
  const children = Object.values(value);
  let keys = Array.isArray(value) ? 0 : children.length;
  for (const child of children) keys += keysRead(child, depth + 1);
  return keys;
}

/** The collection that a document holds, or undefined unless it is JSON without duplicate keys. */
export function loadJson(text: string): object | undefined {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined || STRAY_COLON.test(text)) return undefined;
  const json = text.slice(opening.length);
  try {
    const value = JSON.parse(json) as object;
    return keysRead(value, 0) === keysWritten(json) ? value : undefined;
  } catch {
    return undefined;
  }
}
