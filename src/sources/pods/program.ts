import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { throwOnErrors } from '../../diagnostics/failure.js';
import type { Program } from '../../forms/admission.js';
import type { Mutator, Wish } from './mutator.js';
import { PINNING } from './pinning.js';
import { refusalsOf } from './refusals.js';
import { TOLERATING } from './tolerations.js';

/** A field that none of these sets is an error wherever the spec speaks of it. */
const MUTATORS: readonly Mutator[] = [TOLERATING, PINNING];
const KNOWN = MUTATORS.flatMap(({ fields }) => fields);

/** The CEL that does to any pod what the layers ask. */
export function programFor(wish: Wish, findings: Diagnostic[]): Program {
  const refusals = refusalsOf(wish, KNOWN);
  throwOnErrors(refusals);
  findings.push(...refusals);
  const parts = MUTATORS.flatMap((mutator) => mutator.program(wish) ?? []);
  return {
    variables: Object.assign({}, ...parts.map(({ variables }) => variables)),
    mutations: parts.flatMap(({ mutations }) => mutations),
  };
}
