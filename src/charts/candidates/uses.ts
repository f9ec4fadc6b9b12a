import type { Field } from '../../fields/field.js';
import { remembered } from '../../kube/memo.js';
import {
  type Data,
  dataAt,
  EVERY,
  expand,
  formatPath,
  getAt,
  type Path,
  type Pattern,
} from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import type { ChartPart } from '../fetch/chart-tree.js';
import type { Candidate } from '../probe/questions.js';
import { actionsOf, endsInName, PRINTS } from './mentions.js';

/** One place where a template reads a value. */
interface Read {
  /** From the top of its chart's values. */
  path: Pattern;
  /** The values that the `if`s around it test. */
  conditions: Pattern[];
  /** It is printed whole, as YAML or JSON. */
  isCopied: boolean;
}

interface Block {
  /** Undefined where the dot is not known to be a value. */
  dot?: Pattern;
  conditions: Pattern[];
}

const CHAIN = /(\$\w*)((?:\.\w+)*)|(?<![\w)])((?:\.\w+)+|\.)/g;

/** What a template reads, as far as `with`, `range` and variables can be followed within it. */
export function readsOf(text: string): Read[] {
  const blocks: Block[] = [];
  const variables = new Map<string, Pattern | undefined>();
  const resolve = ([, variable, afterVariable, afterDot]: RegExpMatchArray): Pattern | undefined => {
    const keys = (afterVariable ?? afterDot ?? '').split('.').filter(Boolean);
    if (keys.includes('Values')) return keys.slice(keys.indexOf('Values') + 1);
    const root = variable ? variables.get(variable) : blocks.at(-1)?.dot;
    return root && [...root, ...keys];
  };

  return actionsOf(text).flatMap((action) => {
    const code = action.replace(/^\{\{-?\s*|\/\*[\s\S]*\*\/|"[^"]*"/g, '').replaceAll(').', '.');
    const [head = '', isElse, keyword, variable] =
      /^(else\s*)?(?:(if|with|range|define|block|end)\b)?\s*(?:(?:\$\w+\s*,\s*)?(\$\w+)\s*:?=)?/.exec(code) ??
      [];
    const closed = isElse || keyword === 'end' ? blocks.pop() : undefined;
    const { dot, conditions = [] } = blocks.at(-1) ?? {};
    const paths = [...code.slice(head.length).matchAll(CHAIN)]
      .map(resolve)
      .filter((path) => path !== undefined);
    const subject: Pattern | undefined = paths[0] && (keyword === 'range' ? [...paths[0], EVERY] : paths[0]);
    if (variable) variables.set(variable, subject);
    if (isElse || (keyword && keyword !== 'end')) {
      blocks.push({
        dot: keyword === 'with' || keyword === 'range' ? subject : dot,
        conditions: [...(closed?.conditions ?? conditions), ...(keyword === 'if' ? paths : [])],
      });
    }
    return paths.map((path) => ({
      path,
      conditions: keyword === 'if' ? [...conditions, ...paths] : conditions,
      isCopied: PRINTS.test(code),
    }));
  });
}

type Use = Pick<Candidate, 'path' | 'templates' | 'switch'> & { readBy: string[] };

/** While one of these is off the part makes no pods, so its settings do not matter. */
const MAKES_PART = /^(?:enabled?|create|install|deploy)$/i;

/** A subchart's `global` is its parent's. */
export const atTop = (prefix: Path, path: Path): Path => (path[0] === 'global' ? path : [...prefix, ...path]);

/** The chart whose values a part's templates read: for a library, the one that has it. */
export const ownerOf = (part: ChartPart, parts: readonly ChartPart[]): ChartPart =>
  (part.isLibrary &&
    parts.find(({ prefix }) => formatPath(prefix) === formatPath(part.prefix.slice(0, -1)))) ||
  part;

function switchAmong(conditions: readonly Path[], path: Path, values: Data): Assignment | undefined {
  const parent = formatPath(path.slice(0, -1));
  const found = conditions.findLast(
    (each) =>
      typeof getAt(values, each) === 'boolean' &&
      formatPath(each.slice(0, -1)) === parent &&
      !MAKES_PART.test(String(each.at(-1))),
  );
  return found && { path: found, value: !getAt(values, found) };
}

/** The values that go by a field's name and that some template reads, by their paths. */
export function usesOf(parts: readonly ChartPart[], values: Data, field: Field): Map<string, Use> {
  const uses = new Map<string, Use>();
  for (const part of parts) {
    const { prefix, source } = ownerOf(part, parts);
    const pathsOf = (pattern: Pattern): Path[] =>
      expand(dataAt(values, ...prefix), pattern).map((each) => atTop(prefix, each));
    for (const [template, text] of part.templates) {
      const reads = field.probing.names.test(text) ? readsOf(text) : [];
      for (const read of reads.filter(({ path }) => endsInName(path, field))) {
        for (const path of pathsOf(read.path)) {
          const use = remembered(uses, formatPath(path), (): Use => ({
            path,
            templates: source,
            readBy: [],
          }));
          if (!use.readBy.includes(template)) use.readBy.push(template);
          use.switch ??= switchAmong(read.conditions.flatMap(pathsOf), path, values);
        }
      }
    }
  }
  return uses;
}
