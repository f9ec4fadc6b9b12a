import { error, startOf, type Diagnostic } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { formatPath, isData } from '../kube/path.js';
import { loadStream } from '../yaml/load.js';
import { printYaml } from '../yaml/print.js';
import { lostList, lostValue } from './read-back.js';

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

/** Reads a template's result back, as the tool that takes it would. */
function faultOf(text: string, name: string, context: Record<string, unknown>): string | undefined {
  const isValues = name === 'values.yaml';
  let documents: unknown[];
  try {
    documents = loadStream(text, name, { readAs: isValues ? 'helm' : 'kustomize' });
  } catch (failure) {
    return `its result does not parse: ${(failure as Error).message.split('\n')[0]}`;
  }
  const [found] = documents;
  if (documents.length !== 1 || !isData(found)) return 'its result is not one YAML mapping';
  const lost = isValues
    ? lostValue(context.values, found)
    : ('spec' in context ? lostValue : lostList)(context, found);
  return lost && `its result does not hold the planned ${formatPath(lost)}`;
}

/** The templates, ready to lay out the files of one component. */
export class Layout {
  /** For each copy among the files, the path of the user's file that it repeats. */
  readonly originals = new Map<string, string>();

  constructor(
    private readonly templates: ReadonlyMap<string, Template>,
    private readonly names: { component: string; environment: string | null },
    /** Warnings about the templates, which may explain why one fails. */
    private readonly doubts: readonly Diagnostic[] = [],
  ) {}

  private expand(name: string, context: object): string {
    const template = this.templates.get(name) as Template;
    const partials = Object.fromEntries([...this.templates].map(([each, { render }]) => [each, render]));
    try {
      return template.render({ ...this.names, ...context }, { helpers: { yaml: yamlHelper }, partials });
    } catch (failure) {
      throw this.blame(template, `it cannot be rendered: ${(failure as Error).message}`);
    }
  }

  private blame(template: Template, cause: string): InputError {
    const { file } = template.isOverride
      ? template
      : ([...this.templates.values()].find((each) => each.isOverride) ?? template);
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
    throw this.blame(this.templates.get('header') as Template, 'a header may hold only comments');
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
    if (![...this.templates.values()].some((each) => each.isOverride)) return text;
    const fault = faultOf(text, name, context);
    if (fault) throw this.blame(this.templates.get(name) as Template, fault);
    return text;
  }
}
