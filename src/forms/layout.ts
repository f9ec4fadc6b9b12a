import { startOf } from '../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../diagnostics/failure.js';
import { isData } from '../kube/path.js';
import { loadStream } from '../yaml/load.js';
import { printYaml } from '../yaml/print.js';

export interface Template {
  file: string;
  /** A user wrote it, so its result is checked. */
  isOverride?: boolean;
  render(context: object, options: object): string;
}

/** Files in memory, by their paths below a component's folder. */
export type Files = Map<string, string>;

function yamlHelper(value: unknown, { hash }: { hash: { indent?: number } }): string {
  return printYaml(value)
    .replace(/\n$/, '')
    .replace(/^(?=.)/gm, ' '.repeat(hash.indent ?? 0));
}

/** The templates, ready to lay out the files of one component. */
export class Layout {
  constructor(
    private readonly templates: ReadonlyMap<string, Template>,
    private readonly names: { component: string; environment: string | null },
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
    return badInput('bad-template', `this template is broken: ${cause}`, fix, startOf(file));
  }

  /** The comment at the top of each generated file. */
  header(): string {
    const text = this.expand('header', {});
    if (!/^\s*[^\s#]/m.test(text)) return text;
    throw this.blame(this.templates.get('header') as Template, 'a header may hold only comments');
  }

  render(name: 'values.yaml' | 'overlay.yaml' | 'component.yaml', context: object): string {
    const text = this.expand(name, context);
    if (![...this.templates.values()].some((each) => each.isOverride)) return text;
    let cause = 'its result is not one YAML mapping';
    try {
      const documents = loadStream(text, name);
      if (documents.length === 1 && isData(documents[0])) return text;
    } catch (failure) {
      cause = `its result does not parse: ${(failure as Error).message.split('\n')[0]}`;
    }
    throw this.blame(this.templates.get(name) as Template, cause);
  }
}
