import type { Position } from '../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../diagnostics/failure.js';

export const MAX_DEPTH = 200;
/** Nodes that aliases may add to one document. */
export const MAX_EXPANSION = 1_000_000;

export function tooDeep(at: Position): InputError {
  const fix = 'flatten it, and check that no alias refers to an anchor around it';
  return badInput('yaml-syntax', `the document is nested more than ${MAX_DEPTH} levels deep`, fix, at);
}

export function tooManyAliases(at: Position): InputError {
  const fix = 'write the repeated parts out, or split the document';
  return badInput('yaml-syntax', `aliases expand the document by more than ${MAX_EXPANSION} nodes`, fix, at);
}

/** Aliases load as shared objects, which costs nothing until something walks them. */
export function checkExpansion(value: unknown, writtenSize: number, at: () => Position): void {
  let budget = MAX_EXPANSION + writtenSize;
  const walk = (node: unknown, depth: number): void => {
    if (--budget < 0) throw tooManyAliases(at());
    if (typeof node !== 'object' || node === null) return;
    if (depth > MAX_DEPTH) throw tooDeep(at());
    for (const child of Object.values(node)) walk(child, depth + 1);
  };
  walk(value, 0);
}
