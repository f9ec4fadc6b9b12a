import type { JsonLayout } from './layout.js';
import type { Splice } from './lines.js';
import type { Node } from './outline.js';

/** A text, and the splices collected for it so far. */
export interface Draft {
  text: string;
  eol: string;
  splices: Splice[];
  json?: JsonLayout;
}

/** A draft that a change is being written into. */
export interface EditDraft extends Draft {
  root: Node;
  mark: boolean;
  /** Whether a multi-line string may be a `|` scalar. */
  literals: boolean;
  /** The text's last line end is ours, and will be taken off again. */
  lacksFinalEol: boolean;
}
