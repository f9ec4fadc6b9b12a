// Changes values in a YAML or JSON document and leaves every other byte as it was.
//
// Edits become a tree (phases). The text becomes an outline, by a scanner or, where that gives up, by the parser.
// Aliases that would spread the change are written out (sharing), the change becomes splices of the text (block,
// flow), and the result must hold the intended data (read-back). Comments say what is ours (marks), so that it
// can go again (withdrawal).

import { collecting } from '../../diagnostics/failure.js';
import { loadDocument } from '../load.js';
import type { RawDocument } from '../stream.js';
import { editRoot } from './block.js';
import { isRecord, sameData, type Change, type Edit } from './change.js';
import { tryLoad } from './data.js';
import { draftOf, type EditDraft } from './draft.js';
import { scanJson } from './json-scanner.js';
import { isJson, jsonLayout } from './layout.js';
import { frame, spliced } from './lines.js';
import type { Root } from './outline.js';
import { parseOutline } from './parser.js';
import { gather, narrowed, phases, removes } from './phases.js';
import { readsBack } from './read-back.js';
import { unsafeEdit } from './refusal.js';
import { scanOutline } from './scanner.js';
import { unshare } from './sharing.js';
import { withdraw } from './withdrawal.js';

export { settled } from './equivalence.js';
export { withdraw, type Edit };

/** Gives the outline of a text, or undefined if it cannot. */
type Outliner = (text: string) => Root | undefined;

interface Manner extends Pick<EditDraft, 'mark' | 'literals'> {
  isJson: boolean;
  outline: Outliner;
}

/** Each round writes out one level of aliases. */
const MAX_UNSHARING_ROUNDS = 50;

/** The text with a change in it, not read back yet. */
function drafted(document: RawDocument, change: Change, manner: Manner): string | undefined {
  const { mark, literals, outline } = manner;
  const { text: framed, lacksFinalEol, restore } = frame(document.text);
  const written = (text: string, root: Root, part: Change): string => {
    const json = manner.isJson ? jsonLayout(text, root) : undefined;
    const draft: EditDraft = { ...draftOf(text), root, mark, literals, lacksFinalEol, json };
    editRoot(draft, part);
    return spliced(text, draft.splices);
  };
  let text = framed;
  let root = outline(text);
  for (let round = 0; root && round < MAX_UNSHARING_ROUNDS; round++) {
    const { copies, direct } = unshare({ ...document, text }, root, change);
    if (!copies) return restore(direct ? written(text, root, direct) : text);
    text = written(text, root, copies);
    root = collecting([], () => outline(text));
  }
  return undefined;
}

/** Whether withdrawing leaves the same of both texts. */
function comesOff(document: RawDocument, edited: string): boolean {
  const [wanted, left] = [document.text, edited].map((text) =>
    collecting([], () => withdraw({ ...document, text })),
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
      const text = drafted(document, change, { mark, literals, outline, isJson: json });
      if (text === undefined) break;
      if (readsBack(document.text, text, change, json) && (!mark || comesOff(document, text))) return text;
    }
  }
  throw unsafeEdit(document, change);
}

/**
 * The new text of one document, with its edits applied in order. With `mark`, what we add gets a `# tolerate` comment
 * so that `withdraw` can take it out. Throws an InputError with the position in the stream if an edit is not safe.
 * `loaded` is the document's data, if the caller has it.
 */
export function editDocument(
  document: RawDocument,
  edits: readonly Edit[],
  options: { mark?: boolean } = {},
  loaded?: unknown,
): string {
  let { text } = document;
  if (edits.length === 0) return text;
  const data = loaded === undefined ? loadDocument(document) : loaded;
  const json = isJson(document, data);
  const mark = options.mark === true && !json;
  for (const change of gather(document, edits, data)) {
    // A marked edit removes items first, so that it adds to the very text that withdrawing will leave. Any
    // other adds first, so that the new items follow the layout of those that they replace.
    for (const phase of phases(mark ? narrowed(change) : change, mark)) {
      // The removal of an item is for good, and so is any alias written out because of it.
      text = changed({ ...document, text }, phase, mark && !removes(phase), json);
    }
  }
  return text;
}

/** False where marks cannot be written (JSON). */
export const canMark = (document: RawDocument): boolean => !isJson(document);

/** True for a SOPS-encrypted document, given its loaded data. A chart's own `sops` settings have no MAC. */
export function isSops(value: unknown): boolean {
  if (!isRecord(value) || !isRecord(value.sops)) return false;
  return 'mac' in value.sops || 'lastmodified' in value.sops;
}
