import { isAlias, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { Pair, ParsedNode, YAMLMap, YAMLSeq } from 'yaml';
import { badInput } from '../../diagnostics/failure.js';
import { positionIn, type RawDocument } from '../stream.js';
import { dataOf } from './data.js';
import { columnOf, matchEnd } from './lines.js';
import { blockScalar, emptyRoot, leaf, MERGE_KEY, type Entry, type Node, type Root } from './outline.js';

const FILLER = /(?:[ \t\r\n]+|#[^\n]*)*/y;
const FILLER_AND_COMMAS = /(?:[ \t\r\n,]+|#[^\n]*)*/y;
const TAG = /![^\s,[\]{}]*/y;
const ANCHOR = /&[^\s,[\]{}]+/y;
const KEY_OPENERS = new Set(['anchor', 'tag', 'explicit-key-ind']);

/** Turns the syntax tree of `yaml` into an outline. */
class Outliner {
  private readonly anchors = new Map<string, Node>();

  constructor(private readonly text: string) {}

  node(parsed: ParsedNode | null, head: number, column: number): Node {
    if (!parsed) return leaf('empty', 'flow', head, head);
    const [start, end] = parsed.range;
    if (isAlias(parsed))
      return { ...leaf('alias', 'flow', start, end), target: this.anchors.get(parsed.source) };
    let node: Node;
    if (isMap(parsed) || isSeq(parsed)) node = this.collection(parsed);
    else if (parsed.type?.startsWith('BLOCK')) node = blockScalar(this.text, start, column);
    else if (start < end) node = leaf('scalar', 'flow', start, end);
    else {
      const tagEnd = parsed.tag ? matchEnd(TAG, this.text, matchEnd(FILLER, this.text, head)) : -1;
      node = tagEnd === -1 ? leaf('empty', 'flow', head, head) : leaf('scalar', 'flow', tagEnd, tagEnd);
    }
    if (isScalar(parsed) && parsed.tag) node.tag = parsed.tag.replace('tag:yaml.org,2002:', '!!');
    if (parsed.anchor) this.anchors.set(parsed.anchor, node);
    return node;
  }

  private collection(parsed: YAMLMap.Parsed | YAMLSeq.Parsed): Node {
    const [start, end] = parsed.range;
    const flow = parsed.flow === true;
    const entries = isMap(parsed) ? parsed.items.map((pair) => this.pair(pair, flow)) : this.items(parsed);
    const kind = isMap(parsed) ? 'map' : 'list';
    if (flow) return { kind, style: 'flow', start, end, entries };
    const [first, last] = [entries[0], entries.at(-1)];
    return { kind, style: 'block', start: first?.start ?? start, end: last?.value.end ?? end, entries };
  }

  private pair({ key, value, srcToken }: Pair<ParsedNode, ParsedNode | null>, flow: boolean): Entry {
    const { text } = this;
    const start = srcToken?.start.find(({ type }) => KEY_OPENERS.has(type))?.offset ?? key.range[0];
    const colon = srcToken?.sep?.find(({ type }) => type === 'map-value-ind');
    const column = flow ? 0 : columnOf(text, start);
    const keyNode = this.node(key, start, column);
    const keyText = text.slice(keyNode.start, keyNode.end);
    const name = isScalar(key)
      ? String(key.value)
      : String(keyNode.target ? dataOf(text, keyNode.target) : keyText);
    const head = this.afterAnchor(value, colon ? colon.offset + 1 : keyNode.end);
    // A quoted "<<" is an ordinary key, and must not be taken for a merge.
    const known = name === MERGE_KEY ? keyText : name;
    return { key: known, keyText, start, head, value: this.node(value, head, column) };
  }

  private items(parsed: YAMLSeq.Parsed): Entry[] {
    const { text } = this;
    const bracket = parsed.flow ? 1 : 0;
    let at = (parsed.srcToken?.offset ?? parsed.range[0]) + bracket;
    return parsed.items.map((item) => {
      const start = matchEnd(FILLER_AND_COMMAS, text, at);
      const head = this.afterAnchor(item, start + 1 - bracket);
      const value = this.node(item, head, parsed.flow ? 0 : columnOf(text, start));
      at = value.end;
      return { key: undefined, start, head, value };
    });
  }

  private afterAnchor(parsed: ParsedNode | null, from: number): number {
    if (!parsed?.anchor) return from;
    const { text } = this;
    const at = matchEnd(FILLER, text, from);
    const afterTag = text[at] === '!' ? matchEnd(FILLER, text, matchEnd(TAG, text, at)) : at;
    return Math.max(from, matchEnd(ANCHOR, text, afterTag));
  }
}

/** The outline of any document. Throws an InputError where `yaml` is stricter than the loader. */
export function parseOutline(document: RawDocument): Root {
  const { text } = document;
  const options = { keepSourceTokens: true, uniqueKeys: false, prettyErrors: false, schema: 'core' };
  const { contents, errors } = parseDocument(text, { ...options, merge: false, resolveKnownTags: false });
  const [problem] = errors;
  if (problem) {
    const message = `this is not strictly valid YAML, so it cannot be edited safely: ${problem.message}`;
    const fix = 'correct it; most often, a line that continues a bracket or a quote needs more indentation';
    throw badInput('cannot-edit', message, fix, positionIn(document, problem.pos[0]));
  }
  const root = new Outliner(text).node(contents, 0, -1);
  return root.kind === 'empty' ? emptyRoot(text) : { ...root, hasAliases: true };
}
