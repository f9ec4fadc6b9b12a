// Wiring is marked as an edit in place is, but each mark also says what it wires:
//
//     - ../generated/app # tolerate wires component ../generated/app: added this item
//
// So `withdraw` passes over these marks, and the wiring of one output can go while that of another stays. To work
// on some of them, the editor is shown a text in which only those are spelled as plain marks.

import { loadDocument } from '../load.js';
import type { RawDocument } from '../stream.js';
import { editDocument, withdraw, type Edit } from './index.js';

/** What a mark wires: a form, and the way from the marked file to the folder of that output. */
export interface Wired {
  form: string;
  way: string;
}

const PLAIN = '# tolerate';
/** Stands for a plain mark while it is hidden from the editor. */
const HIDDEN = `${PLAIN}\uE000`;
const PLAIN_MARK = /# tolerate(?=:|[ \t]*$)/gm;
const WIRING_MARK = /# tolerate wires ([a-z-]+) ([^\s:#"]+)(?=:|[ \t]*$)/gm;
const COMMENT = String.raw` # tolerate(?:"(?:[^"\\\n]|\\.)*"|[^#"\r\n])*?(?=[ \t]+#|[ \t]*$)`;

const tagOf = ({ form, way }: Wired): string =>
  `${PLAIN} wires ${form} ${way.replace(/[\s:#"%]/g, encodeURIComponent)}`;

const wiredOf = (form: string, way: string): Wired => ({
  form,
  way: way.replace(/(?:%[\dA-F]{2})+/g, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString()),
});

/** What the marks of a text wire, each once. */
export function wiredIn(text: string): Wired[] {
  const marks = text.includes(`${PLAIN} wires `) ? [...text.matchAll(WIRING_MARK)] : [];
  return [...new Map(marks.map(([tag, form = '', way = '']) => [tag, wiredOf(form, way)])).values()];
}

/** Of several marks on one line the editor reads the first, so the plain ones go in front. */
const plainFirst = (text: string): string =>
  text.replace(new RegExp(`(?:${COMMENT}){2,}`, 'gm'), (line) => {
    const marks = line.match(new RegExp(COMMENT, 'gm')) ?? [];
    const isPlain = (mark: string): boolean => /^ # tolerate(?::|$)/.test(mark);
    return [...marks.filter(isPlain), ...marks.filter((mark) => !isPlain(mark))].join('');
  });

function asideFromPlainMarks(document: RawDocument, revise: (hidden: RawDocument) => string): string {
  const hidden = { ...document, text: document.text.replace(PLAIN_MARK, HIDDEN) };
  return plainFirst(revise(hidden).replaceAll(HIDDEN, PLAIN));
}

const add = (document: RawDocument, edits: readonly Edit[], wired: Wired): string =>
  editDocument(document, edits, { mark: true }).replace(PLAIN_MARK, () => tagOf(wired));

function takeOut(document: RawDocument, goes: (wired: Wired) => boolean): string {
  const shown = document.text.replace(WIRING_MARK, (tag, form, way) =>
    goes(wiredOf(form, way)) ? PLAIN : tag,
  );
  return withdraw({ ...document, text: plainFirst(shown) });
}

/** The document with edits that are marked as the wiring of one output. */
export const addWiring = (document: RawDocument, edits: readonly Edit[], wired: Wired): string =>
  asideFromPlainMarks(document, (hidden) => add(hidden, edits, wired));

/** The document as it would be had some outputs never been wired into it. */
export function withdrawWiring(document: RawDocument, goes: (wired: Wired) => boolean): string {
  const all = wiredIn(document.text);
  if (!all.some(goes)) return document.text;
  const kept = all.filter((wired) => !goes(wired));
  // Those that stay may lie under a key that was made for one that goes, so all go, and they are added again.
  return asideFromPlainMarks(document, (hidden) => {
    let text = takeOut(hidden, () => true);
    for (const [index, wired] of kept.entries()) {
      const soFar = kept.slice(0, index + 1).map(tagOf);
      const wanted = takeOut(hidden, (each) => !soFar.includes(tagOf(each)));
      const value = loadDocument({ ...hidden, text: wanted });
      text = add({ ...hidden, text }, [{ path: [], value }], wired);
    }
    return text;
  });
}
