import { error, startOf } from '../diagnostics/diagnostic.js';
import { throwOnErrors } from '../diagnostics/failure.js';
import { chooseFrom } from '../diagnostics/suggest.js';
import { Layout, type Template } from '../forms/layout.js';
import { builtInTemplates } from '../io/built-in-templates.js';
import type { Target } from '../spec/model.js';
import type { Run } from './run.js';

/** Loads the templates, with the spec's overrides, and returns the way to a target's layout. */
export async function loadLayouts({ spec, inputs }: Run): Promise<(target: Target) => Layout> {
  const templates = new Map<string, Template>(builtInTemplates);
  if (spec.templates) {
    const { compileTemplates } = await import('../io/templates.js');
    const overrides = [...compileTemplates(spec.templates, inputs)];
    const known = [...builtInTemplates.keys()].map((name) => `${name}.hbs`);
    // A name that starts with "_" is a partial of the user's own.
    const strays = overrides.filter(([name]) => !builtInTemplates.has(name) && !name.startsWith('_'));
    throwOnErrors(
      strays.map(([name, { file }]) =>
        error(
          'unknown-template',
          'no template has this name',
          chooseFrom(`${name}.hbs`, known),
          startOf(file),
        ),
      ),
    );
    for (const [name, template] of overrides) templates.set(name, { ...template, isOverride: true });
  }
  return ({ component, environment }) => new Layout(templates, { component, environment });
}
