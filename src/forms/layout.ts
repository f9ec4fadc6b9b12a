import { type Diagnostic, error, startOf } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { printYaml } from '../yaml/print.js';
import { faultOf } from './read-back.js';

export interface Template {
  file: string;
  /** A user wrote it, so its result is checked. */
  isOverride?: boolean;
  render(context: object, options: object): string;
}

/** Files in memory, by their paths below a component's folder. */
export type OutputFiles = Map<string, string>;

/** What each file's template is given, beside `component` and `environment`. */
export const VARIABLES = {
  'values.yaml': ['values'],
  'overlay.yaml': ['resources', 'patches'],
  'component.yaml': ['patches'],
  'policy.yaml': ['apiVersion', 'kind', 'metadata', 'spec'],
  'policy-kustomization.yaml': ['resources', 'configurations'],
} as const;

function yamlHelper(value: unknown, { hash }: { hash: { indent?: number } }): string {
  return printYaml(value)
    .replace(/\n$/, '')
    .replace(/^(?=.)/gm, ' '.repeat(hash.indent ?? 0));
}

/** The templates, ready to lay out the files of one component. */
export class Layout {
  /** For each copy among the files, the path of the user's file that it repeats. */
  readonly originals = new Map<string, string>();

  constructor(
    private readonly templates: ReadonlyMap<string, Template>,
    readonly names: { component: string; environment: string | null },
    /** Warnings about the templates, which may explain why one fails. */
    private readonly doubts: readonly Diagnostic[] = [],
  ) {}

  private expand(name: string, context: object): string {
    const template = this.templates.get(name) as Template;
    const partials = Object.fromEntries([...this.templates].map(([each, { render }]) => [each, render]));
    try {
      return template.render({ ...this.names, ...context }, { helpers: { yaml: yamlHelper }, partials });
    } catch (failure) {
      throw this.blame(name, `it cannot be rendered: ${(failure as Error).message}`);
    }
  }

  private get overrides(): Template[] {
    return [...this.templates.values()].filter(({ isOverride }) => isOverride);
  }

  private blame(name: string, cause: string): InputError {
    const template = this.templates.get(name) as Template;
    const { file } = template.isOverride ? template : (this.overrides[0] ?? template);
    const fix = 'compare it with the built-in template, and write values with {{yaml value indent=N}}';
    return new InputError([
      error('bad-template', `this template is broken: ${cause}`, fix, startOf(file)),
      ...this.doubts,
    ]);
  }

  /** The comment at the top of each generated file. */
  private header(): string {
    const text = this.expand('header', {});
    if (!/^\s*[^\s#]/m.test(text)) return text;
    throw this.blame('header', 'a header may hold only comments');
  }

  /** The entry of `OutputFiles` for a copy of the file at `original`. */
  copy(name: string, original: string, text: string): [string, string] {
    this.originals.set(name, original);
    return [name, this.header() + text];
  }

  /** A file that has no template. */
  plain(value: object): string {
    return this.header() + printYaml(value);
  }

  render(name: keyof typeof VARIABLES, context: Record<string, unknown>): string {
    const text = this.expand(name, context);
    const fault = this.overrides.length > 0 && faultOf(text, name, context);
    if (fault) throw this.blame(name, fault);
    return text;
  }
}
