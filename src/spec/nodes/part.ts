import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { readTaint } from '../../fields/tolerations/typed.js';
import { formatPath, getAt, isData, type Path } from '../../kube/path.js';
import { isLabels, type Labels, type Taint } from '../../kube/toleration.js';
import { loadDocument } from '../../yaml/load.js';
import { parseLocated, type LocatedYaml } from '../../yaml/located.js';
import type { RawDocument } from '../../yaml/stream.js';
import { Cursor } from '../cursor.js';

/** The `status` of an object, or of an item of a List, as kubectl lays it out. */
const STATUS = /^((?: {2})?)status:\r?\n\1 +\w+:.*\r?\n(?:\1 .*\r?\n)*/gm;

/** Takes short cuts for what kubectl prints: JSON, and YAML that is mostly `status`, which no verdict needs. */
function load(document: RawDocument): unknown {
  const { text } = document;
  try {
    return /^\s*[{[]/.test(text)
      ? JSON.parse(text)
      : loadDocument({ ...document, text: text.replace(STATUS, '') });
  } catch {
    // It is laid out otherwise, or has an error, whose place is in the whole text.
    return loadDocument(document);
  }
}

/** What the parts of one document share. */
interface Source {
  top: Cursor;
  located(): LocatedYaml;
  /** Thousands of nodes have the same few taints, and each is validated once. */
  validTaints: Map<string, Taint>;
}

/** A part of a document. Node lists are large, so positions are worked out only when one is asked for. */
export class Part {
  private constructor(
    readonly value: unknown,
    private readonly source: Source,
    private readonly parent?: Part,
    private readonly steps: Path = [],
  ) {}

  static of(document: RawDocument, diagnostics: Diagnostic[]): Part {
    let yaml: LocatedYaml | undefined;
    const located = (): LocatedYaml =>
      (yaml ??= parseLocated(document.text, document.file, () => false, document.line));
    const places = { at: (path: Path) => located().at(path), keyAt: (path: Path) => located().keyAt(path) };
    const top = new Cursor(places, diagnostics, '');
    return new Part(load(document), { top, located, validTaints: new Map() });
  }

  get cursor(): Cursor {
    return this.parent?.cursor.in(...this.steps) ?? this.source.top;
  }

  in(...steps: Path): Part {
    return new Part(getAt(this.value, steps) ?? undefined, this.source, this, steps);
  }

  private wrongType(wanted: string): undefined {
    const message = `${formatPath(this.cursor.path)} must be ${wanted}`;
    return this.cursor.fail('wrong-type', message, `write it as ${wanted}`);
  }

  /** A bare `true` or `1.10` is the string as typed. */
  text(): string | undefined {
    const { value } = this;
    if (value === undefined || typeof value === 'string') return value;
    if (typeof value === 'object') return this.wrongType('one value');
    return String(typeof value === 'number' ? getAt(this.source.located().value, this.cursor.path) : value);
  }

  items(): Part[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.in(index));
    if (this.value !== undefined) this.wrongType('a list');
    return [];
  }

  texts(): string[] {
    return this.items().map((item) => item.text() ?? '');
  }

  labels(): Labels {
    const { value = {} } = this;
    if (!isData(value)) return this.wrongType('a mapping') ?? {};
    if (isLabels(value)) return value;
    return Object.fromEntries(Object.keys(value).map((key) => [key, this.in(key).text() ?? '']));
  }

  private taint(): Taint | undefined {
    if (typeof this.value === 'string') return readTaint(this.value, this.cursor);
    if (!isData(this.value)) return this.wrongType('a mapping with key, value and effect');
    const [key, value, effect] = ['key', 'value', 'effect'].map((field) => this.in(field).text());
    const { validTaints } = this.source;
    const identity = JSON.stringify([key, value, effect]);
    const taint = validTaints.get(identity) ?? readTaint({ key, value, effect }, this.cursor);
    if (taint) validTaints.set(identity, taint);
    return taint;
  }

  taints(): Taint[] {
    return this.items().flatMap((item) => item.taint() ?? []);
  }

  /** The name of a node or pool, which it must have. */
  name(owner: string): string {
    const name = this.text() ?? '';
    if (!name)
      this.cursor.fail('missing-key', `this ${owner} has no name`, `set ${formatPath(this.cursor.path)}`);
    return name;
  }
}
