// Deleting the last toleration of a spec is meant to undo, and would give every pod `operator: Exists`. Our output is
// YAML, YAML in strings, taints or CEL, so its text is searched for the two kinds of entry.

import { basename } from 'node:path';
import { startOf } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { LEDGER } from '../io/ledger.js';
import { showPath } from '../io/paths.js';
import type { FileChange } from '../io/writer.js';
import type { Spec } from '../spec/model.js';

const EVERYTHING =
  /(?:\{|-|value:)(?: *#.*)?\s*["'\\]*operator["'\\]*: *["'\\]*Exists["'\\]*(?:,?\s*\}|[ \t]*(?:#.*)?\r?$(?!\r?\n\s+(?:key|effect):))|["']:["']/gm;
const NARROWER = /\bkey["'\\]*:|No(?:Schedule|Execute)/g;

const countOf = (pattern: RegExp, text: string | null): number => text?.match(pattern)?.length ?? 0;

function holdsAnotherList({ file, before, after, root }: FileChange): boolean {
  // A copy, and a ledger, hold no list of ours.
  const isOurs = root
    ? basename(file) !== LEDGER && !/\/resources\//.test(file.slice(root.length))
    : /#\s*tolerate(?! wires)/.test(before ?? '');
  if (before === null || before === after || !isOurs) return false;
  const [had, has] = [countOf(EVERYTHING, before), countOf(EVERYTHING, after)];
  const losesEntries = countOf(NARROWER, before) > countOf(NARROWER, after);
  return had === 0 ? has > 0 || losesEntries : losesEntries && has >= had;
}

/** Refuses the default where it would take the place of a list that an earlier run wrote. */
export function refuseDefaultOver({ targets, isGroupVars, file }: Spec, changes: () => FileChange[]): void {
  if (isGroupVars || !targets.some(({ layers }) => layers.some(({ isDefault }) => isDefault))) return;
  const earlier = changes().find(holdsAnotherList);
  if (!earlier) return;
  throw badInput(
    'default-tolerates-everything',
    `the spec asks for nothing, which means "operator: Exists", and ${showPath(earlier.file)} was written for something else`,
    'to take out what tolerate added, write "tolerations: []". To tolerate every taint, write "use: [everything]"',
    startOf(showPath(file)),
  );
}
