// `JSON.parse` reads JSON many times faster than a YAML parser. Where the two would differ, this gives up.

import { MAX_DEPTH } from './limits.js';

const OPENING = /^(?:---\r?\n)?(?=[{[])/;
const COLON_BELOW = /\s+:/y;

const readAsJson = new WeakSet<object>();

/** NaN where a key and its colon are not on one line, as YAML wants them. */
function keysWritten(json: string): number {
  const string = /"[^"\\]*(?:\\.[^"\\]*)*"[ \t]*/g;
  let keys = 0;
  while (string.test(json)) {
    const next = json[(COLON_BELOW.lastIndex = string.lastIndex)];
    if (next === ':') keys++;
    else if (next !== ',' && COLON_BELOW.test(json)) return NaN;
  }
  return keys;
}

/** NaN for what is left to the YAML parser: deep nesting, and numbers that it reads otherwise. */
function keysRead(value: unknown, depth: number): number {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0) ? 0 : NaN;
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > MAX_DEPTH / 4) return NaN;
  let keys = 0;
  if (Array.isArray(value)) for (const item of value) keys += keysRead(item, depth + 1);
  else for (const key in value) keys += 1 + keysRead(value[key as keyof object], depth + 1);
  return keys;
}

/** The collection that a document holds, or undefined unless it is JSON without duplicate keys. */
export function loadJson(text: string): object | undefined {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return undefined;
  const json = text.slice(opening.length);
  try {
    const value = JSON.parse(json) as object;
    if (keysRead(value, 0) !== keysWritten(json)) return undefined;
    readAsJson.add(value);
    return value;
  } catch {
    return undefined;
  }
}

/** Whether `loadJson` gave this value, which saves parsing its text again to learn that it is JSON. */
export const wasJson = (value: unknown): value is object => readAsJson.has(value as object);
