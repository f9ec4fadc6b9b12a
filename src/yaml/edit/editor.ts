import { collecting } from '../../diagnostics/failure.js';
import { loadDocument, type LoadOptions } from '../load.js';
import type { RawDocument } from '../stream.js';
import { editRoot } from './block.js';
import {
  after,
  gather,
  isKept,
  Obstacle,
  phases,
  removes,
  sameData,
  type Change,
  type Edit,
} from './change.js';
import type { EditDraft } from './draft.js';
import { scanJson } from './json-scanner.js';
import { isJson, jsonLayout } from './layout.js';
import { eolOf, frame, spliced, startsLine } from './lines.js';
import { endsInBlockScalar, entryAt, hasEntries, type Node } from './outline.js';
import { parseOutline } from './parser.js';
import { unsafeEdit, wrongShape } from './refusal.js';
import { scanOutline } from './scanner.js';
import { unshare } from './sharing.js';

/** A way to make one change. Undefined when it cannot. */
export type Route = (document: RawDocument, change: Change, mark: boolean) => string | undefined;

/** Each round writes out one level of aliases. */
const MAX_UNSHARING_ROUNDS = 50;

function written(draft: Omit<EditDraft, 'eol' | 'splices'>, change: Change): string {
  const { text, root, mark, literals, lacksFinalEol, json } = draft;
  const full: EditDraft = { text, root, mark, literals, lacksFinalEol, json, eol: eolOf(text), splices: [] };
  editRoot(full, change);
  return spliced(text, full.splices);
}

const hasLineBreak = (value: unknown): boolean => JSON.stringify(value ?? null).includes('\\n');

/** Whether a change is safe unchecked. Block scalars are the risk: they take in the lines that follow them. */
function isRoutine(text: string, node: Node | undefined, change: Change): boolean {
  if (node?.unread || (node === undefined) !== (change.before === undefined)) return false;
  if (!node || !hasEntries(node)) return !(node && endsInBlockScalar(node)) && !hasLineBreak(after(change));
  if (change.kind === 'value') return false;
  // Where the outline and the loader count differently, indexes into the data mean nothing in the text.
  if (node.kind === 'list' && node.entries.length !== (change.before as unknown[] | null)?.length)
    return false;
  if (change.kind === 'items') {
    if (!startsLine(text, node.start) || node.entries.some(({ value }) => endsInBlockScalar(value)))
      return false;
    return change.items.every((item) => isKept(item) || !hasLineBreak(item.add));
  }
  for (const [step, child] of change.children) {
    if (!isRoutine(text, entryAt(node, step)?.value, child)) return false;
  }
  return true;
}

/** Plain block YAML: no parser runs, and the result is not loaded again. */
export const fastRoute: Route = (document, change, mark) => {
  const { text, lacksFinalEol, restore } = frame(document.text);
  const root = scanOutline(text);
  if (!root || !isRoutine(text, root, change) || (lacksFinalEol && endsInBlockScalar(root))) return undefined;
  return restore(written({ text, root, mark, lacksFinalEol, literals: true }, change));
};

/** JSON has no aliases and no block scalars, so here too the result is not loaded again. */
export const jsonRoute: Route = (document, change) => {
  if (!isJson(document)) return undefined;
  const { text, lacksFinalEol, restore } = frame(document.text);
  const root = scanJson(text, change);
  const json = jsonLayout(text, root);
  return restore(written({ text, root, mark: false, lacksFinalEol, literals: true, json }, change));
};

function parsedEdit(
  document: RawDocument,
  change: Change,
  mark: boolean,
  literals: boolean,
): string | undefined {
  const { text: original, lacksFinalEol, restore } = frame(document.text);
  let text = original;
  let root: Node | undefined = parseOutline({ ...document, text });
  const json = isJson(document) ? jsonLayout(text, root) : undefined;
  for (let round = 0; root && round < MAX_UNSHARING_ROUNDS; round++) {
    const draft = { text, root, mark: mark && !json, literals, lacksFinalEol, json };
    const { copies, direct } = unshare(text, root, change);
    if (!copies) return restore(direct ? written(draft, direct) : text);
    text = written(draft, copies);
    root = collecting([], () => parseOutline({ ...document, text }));
  }
  return undefined;
}

const tryLoad = (document: RawDocument, options?: LoadOptions): unknown =>
  collecting([], () => loadDocument(document, options));

/** Any YAML or JSON. The result must load as the data expected. */
export const generalRoute: Route = (document, change, mark) => {
  const expected = after(change);
  // Where a `|` scalar would take in the comments or blank lines below it, a quoted one will do.
  for (const literals of [true, false]) {
    const text = parsedEdit(document, change, mark, literals);
    if (text === undefined) continue;
    const loaded = tryLoad({ ...document, text });
    if (sameData(loaded, expected)) return text;
    // A duplicate key is our mistake, unless the document came with one.
    const hadDuplicate = loaded === undefined && tryLoad(document) === undefined;
    if (hadDuplicate && sameData(tryLoad({ ...document, text }, { lastKeyWins: true }), expected))
      return text;
  }
  return undefined;
};

export const anyRoute: Route = (document, change, mark) =>
  jsonRoute(document, change, mark) ??
  fastRoute(document, change, mark) ??
  generalRoute(document, change, mark);

/** Applies edits in order. `value` is the document's data. */
export function applyEdits(
  document: RawDocument,
  edits: readonly Edit[],
  mark: boolean,
  value: unknown,
  route: Route,
): string {
  let { text } = document;
  let data = value;
  let pending = edits;
  try {
    while (pending.length > 0) {
      const [change, rest] = gather(pending, data);
      if (!change) break;
      // A marked edit removes first, so that it adds to the very text that withdrawing will leave. Any other
      // adds first, so that the new items follow the layout of those that they replace.
      for (const phase of phases(change, mark && !isJson(document))) {
        // A removal is for good, and so is any alias written out because of it.
        const edited = route({ ...document, text }, phase, mark && !removes(phase));
        if (edited === undefined) throw unsafeEdit(document, phase);
        text = edited;
      }
      pending = rest;
      if (rest.length > 0) data = after(change);
    }
  } catch (failure) {
    throw failure instanceof Obstacle ? wrongShape(document, failure) : failure;
  }
  return text;
}
