import { EVERY, type Pattern } from '../../kube/path.js';
import { actionsOf, PRINTS } from './mentions.js';

/** One place where a template reads a value. */
export interface Read {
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
