import { type Diagnostic, distinct, error, startOf, warning } from '../diagnostics/diagnostic.js';
import { throwOnErrors } from '../diagnostics/failure.js';
import { chooseFrom } from '../diagnostics/suggest.js';
import { Layout, type Template, VARIABLES } from '../forms/layout.js';
import { builtInTemplates } from '../io/built-in-templates.js';
import type { CompiledTemplate } from '../io/templates.js';
import { pathIn } from '../spec/environment-paths.js';
import type { FileReference, Target } from '../spec/model.js';
import type { Run } from './run.js';

/** Handlebars reads a name that it is not given as empty, without a word. */
function unknownVariables(overrides: ReadonlyMap<string, CompiledTemplate>): Diagnostic[] {
  const check = (name: string, known: readonly string[], includers: readonly string[]): Diagnostic[] => {
    const { file = '', uses = [] } = includers.includes(name) ? {} : (overrides.get(name) ?? {});
    return uses.flatMap(({ kind, name: used, line, column }) => {
      if (kind === 'partial') return check(used, inPartials, [...includers, name]);
      if (known.includes(used)) return [];
      const message = `this template has no variable "${used}", so it is treated as empty`;
      return warning('unknown-variable', message, chooseFrom(used, known), { file, line, column });
    });
  };
  const everywhere = ['component', 'environment'];
  // A partial may serve several files, and ask which one it is in.
  const inPartials = [...everywhere, ...new Set(Object.values(VARIABLES).flat())];
  return distinct([
    ...check('header', inPartials, []),
    ...Object.entries(VARIABLES).flatMap(([name, own]) => check(name, [...everywhere, ...own], [])),
  ]);
}

type Layouts = (target: Target) => Layout;

/** Loads the templates, with the overrides in a folder. Warnings about them join those about the spec. */
async function layoutsFrom(folder: FileReference | undefined, { spec, files }: Run): Promise<Layouts> {
  const compiled = folder ? (await import('../io/templates.js')).compileTemplates(folder, files) : [];
  const overrides = new Map(compiled);
  const known = [...builtInTemplates.keys()].map((name) => `${name}.hbs`);
  // A name that starts with "_" is a partial of the user's own.
  const strays = [...overrides].filter(([name]) => !builtInTemplates.has(name) && !name.startsWith('_'));
  throwOnErrors(
    strays.map(([name, { file }]) =>
      error('bad-template', 'no template has this name', chooseFrom(`${name}.hbs`, known), startOf(file)),
    ),
  );
  const templates = new Map<string, Template>(builtInTemplates);
  for (const [name, template] of overrides) templates.set(name, { ...template, isOverride: true });
  const doubts = unknownVariables(overrides);
  spec.diagnostics.push(...doubts);
  return ({ component, environment }) => new Layout(templates, { component, environment }, doubts);
}

/** Returns the way to a target's layout. */
export async function loadLayouts(run: Run): Promise<Layouts> {
  const { templates } = run.spec;
  const pathOf = ({ environment }: Target): string => pathIn(templates?.path ?? '', environment);
  const byPath = new Map<string, Layouts>();
  for (const path of new Set(run.targets.map(pathOf)))
    byPath.set(path, await layoutsFrom(templates && { ...templates, path }, run));
  return (target) => (byPath.get(pathOf(target)) as Layouts)(target);
}
