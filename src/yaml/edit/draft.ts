import { eolOf, type Splice } from './lines.js';
import type { Node } from './outline.js';

export interface JsonLayout {
  /** One level of indentation; undefined when the document is on one line. */
  indent: string | undefined;
  colon: string;
  comma: string;
}

/** A text, and the splices collected for it so far. */
export interface Draft {
  text: string;
  eol: string;
  splices: Splice[];
  json?: JsonLayout;
}

export const draftOf = (text: string): Draft => ({ text, eol: eolOf(text), splices: [] });

/** A draft that a change is being written into. */
export interface EditDraft extends Draft {
  root: Node;
  mark: boolean;
  /** Whether a multi-line string may be a `|` scalar. */
  literals: boolean;
  /** The text's last line end is ours, and will be taken off again. */
  lacksFinalEol: boolean;
}
