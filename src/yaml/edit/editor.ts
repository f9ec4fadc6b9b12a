import { collecting } from '../../diagnostics/failure.js';
import type { RawDocument } from '../stream.js';
import { editRoot } from './block.js';
import { after, gather, Obstacle, sameData, type Change, type Edit } from './change.js';
import { tryLoad } from './data.js';
import type { EditDraft } from './draft.js';
import { scanJson } from './json-scanner.js';
import { isJson, jsonLayout } from './layout.js';
import { eolOf, frame, spliced } from './lines.js';
import type { Root } from './outline.js';
import { parseOutline } from './parser.js';
import { narrowed, phases, removes } from './phases.js';
import { readsBack } from './read-back.js';
import { contestedKey, unsafeEdit, wrongShape } from './refusal.js';
import { scanOutline } from './scanner.js';
import { ContestedKey, unshare } from './sharing.js';
import { withdrawMarks } from './withdrawal.js';

/** Gives the outline of a text, or undefined if it cannot. */
type Outliner = (text: string) => Root | undefined;

interface Manner extends Pick<EditDraft, 'mark' | 'literals'> {
  isJson: boolean;
  outline: Outliner;
}

/** Each round writes out one level of aliases. */
const MAX_UNSHARING_ROUNDS = 50;

/** The text with a change in it, not read back yet. */
function drafted(original: string, change: Change, manner: Manner): string | undefined {
  const { mark, literals, outline } = manner;
  const { text: framed, lacksFinalEol, restore } = frame(original);
  const written = (text: string, root: Root, part: Change): string => {
    const json = manner.isJson ? jsonLayout(text, root) : undefined;
    const draft: EditDraft = {
      text,
      root,
      mark,
      literals,
      lacksFinalEol,
      json,
      eol: eolOf(text),
      splices: [],
    };
    editRoot(draft, part);
    return spliced(text, draft.splices);
  };
  let text = framed;
  let root = outline(text);
  for (let round = 0; root && round < MAX_UNSHARING_ROUNDS; round++) {
    const { copies, direct } = unshare(text, root, change);
    if (!copies) return restore(direct ? written(text, root, direct) : text);
    text = written(text, root, copies);
    root = collecting([], () => outline(text));
  }
  return undefined;
}

/** Whether withdrawing leaves the same of both texts. */
function comesOff(document: RawDocument, edited: string): boolean {
  const [wanted, left] = [document.text, edited].map((text) =>
    collecting([], () => withdrawMarks({ ...document, text })),
  );
  if (wanted === undefined || left === undefined) return false;
  return left === wanted || sameData(tryLoad(left), tryLoad(wanted));
}

/** Tries the cheapest way to make a change first. Throws unless a result reads back as intended. */
function changed(document: RawDocument, change: Change, mark: boolean, json: boolean): string {
  const scan: Outliner = json ? (text) => scanJson(text, change) : scanOutline;
  for (const outline of [scan, (text: string) => parseOutline({ ...document, text })]) {
    // Where a `|` scalar would take in the comments or blank lines below it, a quoted one will do.
    for (const literals of [true, false]) {
      const text = drafted(document.text, change, { mark, literals, outline, isJson: json });
      if (text === undefined) break;
      if (readsBack(document.text, text, change, json) && (!mark || comesOff(document, text))) return text;
    }
  }
  throw unsafeEdit(document, change);
}

/** Applies edits in order. `value` is the document's data. */
export function applyEdits(
  document: RawDocument,
  edits: readonly Edit[],
  wantsMarks: boolean,
  value: unknown,
): string {
  const json = isJson(document, value);
  const mark = wantsMarks && !json;
  let { text } = document;
  let data = value;
  let pending = edits;
  try {
    while (pending.length > 0) {
      const [change, rest] = gather(pending, data);
      if (!change) break;
      // A marked edit removes items first, so that it adds to the very text that withdrawing will leave. Any
      // other adds first, so that the new items follow the layout of those that they replace.
      for (const phase of phases(mark ? narrowed(change) : change, mark)) {
        // The removal of an item is for good, and so is any alias written out because of it.
        text = changed({ ...document, text }, phase, mark && !removes(phase), json);
      }
      pending = rest;
      if (rest.length > 0) data = after(change);
    }
  } catch (failure) {
    if (failure instanceof ContestedKey) throw contestedKey({ ...document, text }, failure);
    throw failure instanceof Obstacle ? wrongShape(document, failure) : failure;
  }
  return text;
}
