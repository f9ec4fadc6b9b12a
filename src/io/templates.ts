import { basename, join } from 'node:path';
import Handlebars from 'handlebars';
import { startOf } from '../diagnostics/diagnostic.js';
import { badInput, InputError } from '../diagnostics/failure.js';
import type { Files } from './files.js';
import { showPath } from './paths.js';
import { kindOf, notFound, type Located } from './read.js';
import { walk } from './walk.js';

/** A name that a template looks up in the context that it is given, or a partial that it hands that context. */
interface TemplateUse {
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

export interface CompiledTemplate {
  file: string;
  /** Absent where it was compiled ahead of time. */
  uses?: TemplateUse[];
  render(context: object, options: Handlebars.RuntimeOptions): string;
}

/** The output is YAML, not HTML. */
export const COMPILE_OPTIONS = { noEscape: true };

/** The `.hbs` files of a folder, by their names without that ending. */
export function compileTemplates(folder: Located, files: Files): Map<string, CompiledTemplate> {
  if (kindOf(folder.path) !== 'folder') throw new InputError(notFound(folder));
  files.dependOn(folder.path);
  const names = walk(folder.path, (name) => !name.endsWith('.hbs')).files;
  return new Map(
    names.map((name) => {
      const path = join(folder.path, name);
      const file = showPath(path);
      const text = files
        .read({ path })
        .replace(/^\uFEFF/, '')
        .replaceAll('\r\n', '\n')
        // Handlebars drops the line break after a partial, and counts on the partial's own.
        .replace(/(?<=.)$/, '\n');
      try {
        const program = Handlebars.parse(text);
        const render = Handlebars.compile(program, COMPILE_OPTIONS);
        return [basename(name, '.hbs'), { file, uses: usesIn(program, 0), render }];
      } catch (failure) {
        const { message } = failure as Error;
        const at = { ...startOf(file), line: Number(/(?:line | - )(\d+)/.exec(message)?.[1] ?? 1) };
        throw badInput('bad-template', message, 'correct the Handlebars syntax', at);
      }
    }),
  );
}
