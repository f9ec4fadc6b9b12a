import { Composer, isAlias, isCollection, isPair, Lexer, Parser, visit } from 'yaml';
import type { Alias, CST, Document, LineCounter, Node } from 'yaml';
import type { Position } from '../diagnostics/diagnostic.js';
import { MAX_DEPTH, MAX_EXPANSION, tooDeep, tooManyAliases } from './limits.js';

// The limits are checked before the work that they guard against: `yaml` would build the whole tree first.

export type Locate = (offset: number) => Position;

/** The parser's stack also holds the document and the scalar that it is reading. */
const MAX_STACK = MAX_DEPTH + 2;

export function parseBounded(text: string, lines: LineCounter, position: Locate): Document.Parsed[] {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_STACK) throw tooDeep(position(parser.offset));
  }
  tokens.push(...parser.end());
  return [...new Composer({ version: '1.1', uniqueKeys: false }).compose(tokens)];
}

/** The node that each alias stands for; undefined where there is no such anchor. */
export function resolveAliases(document: Document, position: Locate): Map<Alias, Node | undefined> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node | undefined>();
  const sizes = new Map<unknown, number>();
  const sizeOf = (node: unknown): number => {
    if (isAlias(node)) return sizeOf(targets.get(node));
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isCollection(node)) return 1;
    const size = sizes.get(node) ?? node.items.reduce((sum: number, item) => sum + sizeOf(item), 1);
    sizes.set(node, size);
    return size;
  };
  let added = 0;
  visit(document, {
    Node(_, node, ancestors) {
      if (!isAlias(node)) {
        if (node.anchor) anchors.set(node.anchor, node);
        return;
      }
      const target = anchors.get(node.source);
      const offset = node.range?.[0] ?? 0;
      if (target && ancestors.includes(target)) throw tooDeep(position(offset));
      targets.set(node, target);
      added += sizeOf(target);
      if (added > MAX_EXPANSION) throw tooManyAliases(position(offset));
    },
  });
  return targets;
}
