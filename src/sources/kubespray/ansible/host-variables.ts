import type { Code } from '../../../diagnostics/codes.js';
import type { Diagnostic, Position } from '../../../diagnostics/diagnostic.js';
import { badInput } from '../../../diagnostics/failure.js';
import { closest } from '../../../diagnostics/suggest.js';
import { formatPath, getAt, isData, startsWith, type Path } from '../../../kube/path.js';
import { Cursor } from '../../../spec/cursor.js';
import { parseExpression, Reference, Sum } from './expression.js';
import type { Scope, Value } from './scope.js';

/** A variable with its Jinja worked out. */
export interface Evaluated {
  data: unknown;
  /** Leads to where each part of `data` is written, which may be in another variable. */
  cursor: Cursor;
}

interface Part extends Value {
  /** The variables that were followed to get here. */
  via: string[];
  /** The items of lists that were joined. */
  items?: Part[];
}

/** Gives a scalar the form that its reader wants. `typed` is the boolean or number that Ansible sees in it. */
export type ScalarReader = (asWritten: string, typed: unknown, path: Path) => unknown;

const MAX_STEPS = 100_000;
const MAX_REFERENCE_DEPTH = 100;
const MAX_TEXT = 10_000;
const EXPRESSION = /\{\{-?(.*?)-?\}\}(?!\})/gs;

/** By YAML 1.1, as Ansible reads it. */
function typedOf({ data, document, path }: Value): unknown {
  if (typeof data !== 'string') return data;
  const isTrue = /^(?:[yY]es|YES|[tT]rue|TRUE|[oO]n|ON)$/.test(data);
  const isFalse = /^(?:[nN]o|NO|[fF]alse|FALSE|[oO]ff|OFF)$/.test(data);
  const isNumber = /^-?(?:0|[1-9]\d*)(?:\.\d*[1-9]0*)?$/.test(data);
  if (!(isTrue || isFalse || isNumber) || !document.isBare(path)) return data;
  return isNumber ? Number(data) : isTrue;
}

/** As Python prints a scalar. */
export const pythonText = (typed: unknown): string =>
  typed === null ? 'None' : typed === true ? 'True' : typed === false ? 'False' : String(typed);

function stop(part: Part, code: Code, cause: string, fix: string): never {
  throw badInput(code, `${part.via[0]} ${cause}`, fix, part.document.at(part.path));
}

function needsAnsible(part: Part, what = 'Jinja'): never {
  const fix = 'write the value out, or use only "{{ variable }}" and "{{ one_list + another }}", in quotes';
  stop(part, 'bad-inventory', `holds ${what}, which only Ansible can evaluate`, fix);
}

const childOf = (parent: Part, step: Path[number]): Part =>
  parent.items?.[Number(step)] ?? {
    data: getAt(parent.data, [step]),
    document: parent.document,
    path: [...parent.path, step],
    via: parent.via,
  };

/** The variables of one host. */
export class HostVariables {
  /** Those that another variable has referred to. */
  readonly referenced = new Set<string>();
  private steps = 0;

  /** A later scope replaces a whole variable of an earlier one. */
  constructor(
    private readonly scopes: readonly Scope[],
    readonly diagnostics: Diagnostic[],
  ) {}

  /** A variable or a part of one, with no Jinja followed. */
  written([first, ...steps]: Path): Value | undefined {
    const name = String(first);
    const value = this.scopes.findLast((scope) => scope.get(name))?.get(name);
    const data = getAt(value?.data, steps);
    return value && data !== undefined ? { ...value, data, path: [...value.path, ...steps] } : undefined;
  }

  /** The variables whose names pass a test, each with its place. */
  find(test: (name: string) => unknown): [name: string, at: Position][] {
    return [...new Set(this.scopes.flatMap((scope) => [...scope.keys()]))].filter(test).flatMap((name) => {
      const value = this.written([name]);
      return value ? [[name, value.document.keyAt(value.path)]] : [];
    });
  }

  /** A variable or a part of one; undefined if it is unset. Throws where only Ansible could tell. */
  evaluate(path: Path, readScalar: ScalarReader = (asWritten) => asWritten): Evaluated | undefined {
    this.steps = 0;
    const top = this.lookUp(path, []);
    if (!top) return undefined;
    const dataOf = (unfollowed: Part, way: Path): unknown => {
      const part = this.follow(unfollowed);
      const { data } = part;
      const below = (step: Path[number]): unknown => dataOf(childOf(part, step), [...way, step]);
      if (Array.isArray(data)) return data.map((_, index) => below(index));
      if (isData(data)) return Object.fromEntries(Object.keys(data).map((key) => [key, below(key)]));
      return data === null ? null : readScalar(String(data), typedOf(part), way);
    };
    const placeOf = (way: Path, which: 'at' | 'keyAt'): Position => {
      this.steps = 0;
      const part = way.reduce((parent, step) => childOf(this.follow(parent), step), top);
      return part.document[which](part.path);
    };
    const places = { at: (way: Path) => placeOf(way, 'at'), keyAt: (way: Path) => placeOf(way, 'keyAt') };
    return { data: dataOf(top, []), cursor: new Cursor(places, this.diagnostics, '') };
  }

  private lookUp([first, ...steps]: Path, via: string[]): Part | undefined {
    const name = String(first);
    const value = this.written([name]);
    if (!value) return undefined;
    for (const { path, diagnostic } of value.document.duplicates) {
      if (startsWith(path, value.path) && /tolerations|^kube_network_plugin$/.test(path.join('.')))
        this.diagnostics.push(diagnostic);
    }
    const top: Part = { ...value, via: [...via, name] };
    const part = steps.reduce((parent, step) => childOf(this.follow(parent), step), top);
    return part.data === undefined ? undefined : part;
  }

  /** What a part stands for. Its own parts are left as they are. */
  private follow(part: Part): Part {
    const { data, document, path, via } = part;
    if (++this.steps > MAX_STEPS || via.length > MAX_REFERENCE_DEPTH)
      stop(
        part,
        'too-large',
        'refers to other variables too deeply or too often to be evaluated',
        'use fewer references',
      );
    if (data instanceof Reference) return this.follow(this.target(part, data));
    if (data instanceof Sum) return this.join(part, data);
    const tag = document.tagged.find((each) => each.tag !== '!unsafe' && startsWith(path, each.path))?.tag;
    if (tag) return needsAnsible(part, `a ${tag} value`);
    if (typeof data === 'string') return /\{[{%#]/.test(data) ? this.render(part, data) : part;
    const keys = isData(data) ? Object.keys(data) : [];
    // That is how ansible-inventory prints a !vault value.
    if (keys.includes('__ansible_vault')) return needsAnsible(part, 'a !vault value');
    // Unquoted, `{{ x }}` parses as a map whose key is a map.
    return keys.some((key) => /^\{|\{[{%]/.test(key)) ? needsAnsible(part) : part;
  }

  private target(part: Part, { path }: Reference): Part {
    const name = String(path[0]);
    if (part.via.includes(name)) {
      const cause = `refers to itself: ${[...part.via, name].join(' > ')}`;
      stop(part, 'bad-inventory', cause, 'give one of the values another name');
    }
    this.referenced.add(name);
    const found = this.lookUp(path, part.via);
    if (found) return found;
    const isNear = (other: string): unknown =>
      other !== name && !part.via.includes(other) && closest(name, [other]);
    const near = this.find(isNear)[0]?.[0];
    const fix = near
      ? `did you mean "${near}"?`
      : 'set it in the inventory, since tolerate reads neither role defaults nor facts';
    stop(part, 'bad-inventory', `refers to ${formatPath(path)}, which the inventory does not set`, fix);
  }

  private join(part: Part, { terms }: Sum): Part {
    const items = terms.flatMap((data) => {
      const term = this.follow({ ...part, data });
      if (Array.isArray(term.data)) return term.data.map((_, index) => childOf(term, index));
      const what = data instanceof Reference ? formatPath(data.path) : 'something';
      const fix = 'make it a list, even an empty one: []';
      stop(part, 'wrong-type', `joins ${what} with "+", and that is not a list`, fix);
    });
    this.steps += items.length;
    return { ...part, data: items.map(({ data }) => data), items };
  }

  private render(part: Part, template: string): Part {
    if (template.length > MAX_TEXT) needsAnsible(part);
    const valueOf = (source: string): Part => {
      const data = parseExpression(source, 'jinja');
      return data === undefined ? needsAnsible(part) : this.follow({ ...part, data });
    };
    const [only] = template.matchAll(EXPRESSION);
    if (only?.[0] === template.trim()) return valueOf(only[1] ?? '');
    if (/\{[{%#]/.test(template.replace(EXPRESSION, ''))) needsAnsible(part);
    const data = template.replace(EXPRESSION, (_, source: string) => {
      const value = valueOf(source);
      return typeof value.data === 'object' ? needsAnsible(part) : pythonText(typedOf(value));
    });
    return data.length > MAX_TEXT ? needsAnsible(part) : { ...part, data };
  }
}

/** As Ansible's `bool` filter reads a switch. */
export const isOn = (value: unknown): boolean => /^(?:true|yes|on|1)$/i.test(String(value));
