import type { Data, Path } from '../../../kube/path.js';

/** A variable, or a part of one, that a Jinja expression names. */
export class Reference {
  constructor(readonly path: Path) {}
}

/** Terms with `+` between them. */
export class Sum {
  constructor(readonly terms: unknown[]) {}
}

const TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?|\w+|#.*|\S/gs;
const PYTHON: Data = { True: true, False: false, None: null };
const JINJA: Data = { ...PYTHON, true: true, false: false, none: null };

/**
 * Reads a Python literal, as an INI hosts file holds them, or the part of Jinja that adds variables and `+` to
 * those. Undefined for anything else.
 */
export function parseExpression(text: string, language: 'python' | 'jinja'): unknown {
  const isJinja = language === 'jinja';
  const constants = isJinja ? JINJA : PYTHON;
  const tokens = (text.match(TOKEN) ?? []).filter((token) => isJinja || !token.startsWith('#')).reverse();
  const take = (token: string): boolean => tokens.at(-1) === token && tokens.pop() !== undefined;
  const fail = (): never => {
    throw new SyntaxError(text);
  };
  const need = (token: string): true => take(token) || fail();

  function itemsUntil<T>(end: string, item: () => T): T[] {
    const items: T[] = [];
    while (!take(end)) {
      items.push(item());
      if (tokens.at(-1) !== end) need(',');
    }
    return items;
  }

  function key(): string | number {
    const value = term();
    return typeof value === 'string' || typeof value === 'number' ? value : fail();
  }

  function reference(path: Path): Reference {
    if (take('.')) return reference([...path, tokens.pop() ?? fail()]);
    if (!take('[')) return new Reference(path);
    const step = key();
    need(']');
    return reference([...path, step]);
  }

  function term(): unknown {
    const token = tokens.pop() ?? fail();
    if (token === '[') return itemsUntil(']', sum);
    if (token === '{') return Object.fromEntries(itemsUntil('}', () => [key(), need(':') && sum()]));
    if (token === '(') {
      const first = sum();
      return take(')') ? first : need(',') && [first, ...itemsUntil(')', sum)];
    }
    if (/^['"]./s.test(token)) return token.slice(1, -1).replace(/\\(['"\\])/g, '$1');
    if (/^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(token)) return Number(token);
    if (Object.hasOwn(constants, token)) return constants[token];
    return isJinja && /^[a-z_]/i.test(token) ? reference([token]) : fail();
  }

  function sum(): unknown {
    const terms = [term()];
    while (isJinja && take('+')) terms.push(term());
    return terms.length > 1 ? new Sum(terms) : terms[0];
  }

  try {
    const value = sum();
    return tokens.length === 0 ? value : undefined;
  } catch {
    return undefined;
  }
}
