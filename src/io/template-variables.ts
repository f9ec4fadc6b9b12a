/** A name that a template looks up in the context that it is given, or a partial that it hands that context. */
export interface TemplateUse {
  kind: 'variable' | 'partial';
  name: string;
  line: number;
  column: number;
}

/** The parts of Handlebars' syntax tree that hold names. */
interface Node {
  type: string;
  loc: { start: { line: number; column: number } };
  original?: string;
  parts?: string[];
  depth?: number;
  data?: boolean;
  body?: Node[];
  path?: Node;
  name?: Node;
  params?: Node[];
  hash?: { pairs: { value: Node }[] };
  program?: Node;
  inverse?: Node;
}

const KEEPS_CONTEXT = ['if', 'unless'];

/** `depth` counts the blocks around a node that have a context of their own, such as `each`. */
function usesIn(node: Node | undefined, depth: number): TemplateUse[] {
  if (!node) return [];
  const use = (kind: TemplateUse['kind'], name?: string): TemplateUse[] =>
    name === undefined ? [] : [{ kind, name, line: node.loc.start.line, column: node.loc.start.column + 1 }];
  if (node.type === 'PathExpression') {
    const [first, second] = node.parts ?? [];
    if (node.data) return use('variable', first === 'root' ? second : undefined);
    return use('variable', node.depth === depth ? first : undefined);
  }
  const args = [...(node.params ?? []), ...(node.hash?.pairs ?? []).map(({ value }) => value)];
  // With arguments, the path is a helper's name.
  const inner = [...(node.body ?? []), ...(args.length > 0 ? args : [node.path]), node.inverse];
  return [
    ...(depth === 0 && args.length === 0 ? use('partial', node.name?.original) : []),
    ...inner.flatMap((each) => usesIn(each, depth)),
    ...usesIn(node.program, KEEPS_CONTEXT.includes(node.path?.original ?? '') ? depth : depth + 1),
  ];
}

export const usesOf = (program: hbs.AST.Program): TemplateUse[] => usesIn(program, 0);
