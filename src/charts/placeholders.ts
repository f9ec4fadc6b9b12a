import { isDeepStrictEqual } from 'node:util';
import { collecting } from '../diagnostics/failure.js';
import { digest } from '../io/cache.js';
import { type Data, escapeRegExp, getAt, isData, mapStrings, type Path, stringsIn } from '../kube/path.js';
import { identityKey, type Toleration, TOLERATION_FIELDS } from '../kube/toleration.js';
import type { Assignment } from '../kube/values.js';
import { loadValues, mergeValues, type Unknown, type ValuesText } from './values.js';

/** One `{{...}}` of a Go template. */
export const TEMPLATE_ACTION = /\{\{(?:(?!\{\{).)*?\}\}/gs;

/** Makes text with placeholders readable as YAML: each becomes a word, or a comment where it fills a line. */
export function masked(text: string, pattern: RegExp): { text: string; unmask(text: string): string } {
  // A word depends on nothing but its placeholder, since our marks hold sums of the masked text.
  const hidden = new Map<string, string>();
  const words = text.replace(pattern, (placeholder) => {
    const word = `tolerateMask${digest([placeholder]).slice(0, 12)}x`;
    hidden.set(word, placeholder);
    return word;
  });
  return {
    text: words.replace(/^([ \t]*)((?:tolerateMask\w{12}x[ \t]*)+)$/gm, '$1#tolerateLine$2'),
    unmask: (edited) =>
      edited.replace(/(?:#tolerateLine)?(tolerateMask\w{12}x)/g, (all, word) => hidden.get(word) ?? all),
  };
}

/** Values as they are typed in a text that has placeholders. */
export function valuesAsTyped({ name, text }: ValuesText, pattern: RegExp): Data {
  const mask = masked(text, pattern);
  return mapStrings(loadValues([{ name, text: mask.text }]), mask.unmask) as Data;
}

const isToleration = (value: unknown): value is Toleration =>
  isData(value) && Object.keys(value).every((key) => (TOLERATION_FIELDS as readonly string[]).includes(key));

/** Equal for two conditions of an affinity term that mean the same. Undefined for anything else. */
const requirementKey = (value: unknown): string | undefined =>
  isData(value) && Array.isArray(value.values)
    ? JSON.stringify([value.key, value.operator, value.values])
    : undefined;

const POD_RULES = /pod(?:Anti)?Affinity/;

/** The `${VAR}` or `{{name}}` of one release. They are filled to render it, and put back in what is written. */
export class Placeholders {
  private typedValues: Data = {};
  private filledValues: Data = {};
  private readonly entries = new Map<string, unknown>();
  private readonly names: string[] = [];
  /** Some text of values is no YAML until it is filled. */
  private hasUntyped = false;
  /** Lists and maps that are one placeholder. Nothing can be added to them. */
  readonly wholes: Assignment[] = [];

  constructor(
    /** With the `g` flag. */
    readonly pattern: RegExp,
    private readonly valueOf: (placeholder: string) => string,
  ) {}

  fill(text: string): string {
    return text.replace(this.pattern, (placeholder) => this.valueOf(placeholder));
  }

  fillToleration(typed: Toleration): Toleration {
    const filled = mapStrings(typed, (text) => this.fill(text)) as Toleration;
    this.learn(typed, filled, []);
    return filled;
  }

  /** Fills a name that the names of workloads may be made of. */
  fillName(typed: string): string {
    this.names.push(typed);
    return this.fill(typed);
  }

  /** Takes note of one text of values, in the order in which Helm merges them. */
  noteValues(typed: Data, filled: Data): void {
    this.typedValues = mergeValues(this.typedValues, typed);
    this.filledValues = mergeValues(this.filledValues, filled);
    this.learn(typed, filled, []);
  }

  fillValues<T extends ValuesText>(given: T, text = this.fill(given.text)): T {
    const filled = loadValues([{ ...given, text }]);
    const typed = text === given.text ? filled : collecting([], () => valuesAsTyped(given, this.pattern));
    this.hasUntyped ||= !typed || masked(given.text, this.pattern).text.includes('#tolerateLine');
    this.noteValues(typed ?? filled, filled);
    return { ...given, text };
  }

  /** A value as it must be written. `path` is its place in the values, if it has one. */
  restore(value: unknown, path?: Path): unknown {
    const [typed, filled] = [this.typedValues, this.filledValues].map((all) => path && getAt(all, path));
    if (typed !== undefined && isDeepStrictEqual(value, filled)) return typed;
    if (typeof value === 'string') return typeof typed === 'string' ? this.putBack(value, [typed]) : value;
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        this.restore(item, path && !isToleration(item) ? [...path, index] : undefined),
      );
    }
    if (!isData(value)) return value;
    if (!path && isToleration(value)) return this.entries.get(identityKey(value)) ?? value;
    const entries = Object.entries(value).map(([key, each]) => [
      key,
      this.restore(each, path && [...path, key]),
    ]);
    return this.entries.get(requirementKey(value) ?? '') ?? Object.fromEntries(entries);
  }

  /**
   * The values that hold a placeholder of which `isUnknown` holds. Undefined where `rest`, which is all else that the
   * release is made of, or the name of a value holds one.
   */
  unknownValues(isUnknown: (placeholder: string) => boolean, rest: unknown): Unknown[] | undefined {
    const has = (text: string): boolean => (text.match(this.pattern) ?? []).some(isUnknown);
    const visit = (value: unknown, path: Path): (Unknown | undefined)[] => {
      if (typeof value === 'object' && value !== null)
        return Object.entries(value).flatMap(([key, each]) =>
          has(key) ? undefined : visit(each, [...path, Array.isArray(value) ? Number(key) : key]),
        );
      if (typeof value !== 'string' || !has(value)) return [];
      const around = (sample: string): string =>
        value.replace(this.pattern, (each) => (isUnknown(each) ? sample : this.valueOf(each)));
      return [around('') === '' ? { path } : { path, around }];
    };
    const all = visit(this.typedValues, []);
    if (this.hasUntyped || all.includes(undefined) || stringsIn(rest).some(has)) return undefined;
    return all as Unknown[];
  }

  restoreName(name: string): string {
    return this.putBack(name, this.names);
  }

  /** A chart's built-in pod affinity, which our value may repeat, selects pods by the name of the release. */
  restoreInPodRules(value: unknown): unknown {
    // In an affinity that is printed, the rules for nodes come first.
    if (typeof value === 'string')
      return value.replace(new RegExp(`^${POD_RULES.source}:[^]*`, 'm'), (rules) => this.restoreName(rules));
    if (!isData(value)) return value;
    const named = (rules: unknown): unknown => mapStrings(rules, (text) => this.restoreName(text));
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [key, POD_RULES.test(key) ? named(each) : each]),
    );
  }

  private putBack(text: string, typed: readonly string[]): string {
    const placeholders = typed.flatMap((each) => each.match(this.pattern) ?? []);
    const byValue = new Map(placeholders.map((each) => [this.valueOf(each), each]));
    byValue.delete('');
    if (byValue.size === 0) return text;
    const words = [...byValue.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
    const anyWord = new RegExp(`(?<!\\w)(?:${words.join('|')})(?!\\w)`, 'g');
    return text.replace(anyWord, (word) => byValue.get(word) ?? word);
  }

  private learn(typed: unknown, filled: unknown, path: Path): void {
    if (isDeepStrictEqual(typed, filled)) return;
    if (typeof typed === 'string') {
      if (typeof filled === 'object' && filled !== null) this.wholes.push({ path, value: filled });
      else if (/nameOverride$/i.test(String(path.at(-1)))) this.names.push(typed);
    } else if (Array.isArray(typed)) {
      typed.forEach((item, index) => this.learn(item, getAt(filled, [index]), [...path, index]));
    } else if (isData(typed)) {
      const entry = isToleration(filled) ? identityKey(filled) : requirementKey(filled);
      if (entry) this.entries.set(entry, typed);
      for (const [key, each] of Object.entries(typed)) this.learn(each, getAt(filled, [key]), [...path, key]);
    }
  }
}
