// Nearly all manifests are block YAML with one entry on each line, which this reads several times faster than a
// full parser. It gives up on everything else, errors included, so that the full parser alone judges those.

import { MAX_DEPTH } from './limits.js';

/** Reads the text after `key: ` on one line. Undefined when that is not a whole value. */
export type ReadValue = (text: string) => unknown;

type Collection = Record<string, unknown> | unknown[];

const OPENING = /(?:---(?: +#[ -~]*)? *\r?\n)?/y;
/** Its indentation, then a dash, a key, and a value or comment, each of which may be absent. */
const LINE = /( *)(- +)?(?:([a-zA-Z][\w./-]*):(?: +|(?![ -~])))?([ -~]*)(?:\r?\n)?/y;
/** Too long to be `false`, `null` or any other word that is not a string, or else not starting like one. */
const STRING = /^(?:[a-zA-Z][\w./=@-]{5}|[^\W\d_fFnNoOtTyY]|\/)(?:[\w./=@-]|:(?!$))*$/;
const INTEGER = /^[1-9]\d{0,14}$/;
/** What is one value when it stands alone on a line, and needs nothing from the lines around it. */
const SELF_CONTAINED = /^(?:[\w/$~"'[{]|[-+.][^ ])/;

function valueOf(text: string, readValue: ReadValue): unknown {
  if (STRING.test(text)) return text;
  if (INTEGER.test(text)) return Number(text);
  return SELF_CONTAINED.test(text) ? readValue(text) : undefined;
}

/** The collections that the next line may add to. */
class Nesting {
  readonly root: Record<string, unknown> = {};
  private collection: Collection = this.root;
  private column = 0;
  private readonly outer: { collection: Collection; column: number }[] = [];
  /** The last key, if the lines below may still give it a value. */
  private openKey: string | undefined;

  private enter(collection: Collection, column: number): void {
    this.outer.push({ collection: this.collection, column: this.column });
    this.collection = collection;
    this.column = column;
  }

  /** Moves to the list or mapping that has its entries at a column. False if there can be none. */
  moveTo(column: number, isList: boolean): boolean {
    const { openKey } = this;
    this.openKey = undefined;
    if (openKey !== undefined && (column > this.column || (isList && column === this.column))) {
      this.enter(((this.collection as Record<string, unknown>)[openKey] = isList ? [] : {}), column);
    }
    while (column !== this.column || isList !== Array.isArray(this.collection)) {
      const outer = column <= this.column && this.outer.pop();
      if (!outer) return false;
      this.collection = outer.collection;
      this.column = outer.column;
    }
    return this.outer.length < MAX_DEPTH / 4;
  }

  /** Adds an item that is a mapping, and moves into it. */
  openItem(column: number): void {
    const item = {};
    this.push(item);
    this.enter(item, column);
  }

  push(value: unknown): void {
    (this.collection as unknown[]).push(value);
  }

  /** False for a duplicate key. */
  set(key: string, value: unknown, isOpen: boolean): boolean {
    if (Object.hasOwn(this.collection, key)) return false;
    (this.collection as Record<string, unknown>)[key] = value;
    if (isOpen) this.openKey = key;
    return true;
  }
}

/** The mapping that a document holds, or undefined when the document is not plain. */
export function loadPlain(text: string, readValue: ReadValue): Record<string, unknown> | undefined {
  const nesting = new Nesting();
  let isEmpty = true;
  OPENING.lastIndex = 0;
  OPENING.test(text);
  LINE.lastIndex = OPENING.lastIndex;
  while (LINE.lastIndex < text.length) {
    const line = LINE.exec(text) as RegExpExecArray;
    if (line[0] === '' || (LINE.lastIndex < text.length && text[LINE.lastIndex - 1] !== '\n'))
      return undefined;
    const column = (line[1] as string).length;
    const dash = line[2];
    const key = line[3];
    const rest = line[4] as string;
    const isOpen = rest === '' || rest.startsWith('#');
    if (key === undefined && dash === undefined && isOpen) continue;
    if (key === undefined && (dash === undefined || isOpen)) return undefined;

    const value = isOpen ? null : valueOf(rest, readValue);
    if (value === undefined || !nesting.moveTo(column, dash !== undefined)) return undefined;
    isEmpty = false;
    if (key === undefined) nesting.push(value);
    else {
      if (dash !== undefined) nesting.openItem(column + dash.length);
      if (valueOf(key, readValue) !== key || !nesting.set(key, value, isOpen)) return undefined;
    }
  }
  return isEmpty ? undefined : nesting.root;
}
