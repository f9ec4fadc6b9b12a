import { Placeholders, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { listAt, textAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import type { Resource } from '../../repo/objects.js';
import { evaluate, parameterIn, parameterSets, type ParameterSet } from './generators.js';

const NOTHING = /(?!)/g;
const CONTROL = /\{\{-?\s*(?:if|else|range|with|end|define|block)\b/;
const WHOLE_LINE = /^[ \t]*(?:\{\{(?:(?!\}\}).)*\}\}[ \t]*)+$/gm;

/** Whether the shape of a text, and not only a value in it, is up to the template. */
const hasLogic = (text: string): boolean => CONTROL.test(text) || text.search(WHOLE_LINE) !== -1;

/** A word that will do as a name, a namespace or a value. */
const standIn = (action: string): string =>
  action
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.slice(-2)
    .join('-')
    .replace(/^(?=\d)/, 'p') ?? 'parameter';

/** The `{{...}}` of an ApplicationSet, as its first Application has them. In an Application they are plain text. */
export class Template {
  readonly placeholders: Placeholders;
  private readonly sets: ParameterSet[];
  private readonly used = new Set<string>();

  constructor(
    private readonly found: Resource,
    vars: Labels,
  ) {
    const isSet = found.kind === 'ApplicationSet';
    const given = Object.entries(vars);
    const all = isSet ? parameterSets(found.object) : [];
    // `vars` choose among the Applications, or else are laid over the first.
    const chosen = all.find((set) => given.every(([name, value]) => (set.get(name) ?? value) === value));
    const rendered = new Map([...(chosen ?? all[0] ?? []), ...given]);
    this.sets = [rendered, ...all.map((set) => new Map([...given, ...set]))];
    // Argo CD's older syntax leaves what is no parameter, such as a template for the chart, as it is.
    const isGo = textAt(found.object, 'spec', 'goTemplate') === 'true';
    const pattern = isGo ? TEMPLATE_ACTION : /\{\{\s*[A-Za-z_][\w./[\]-]*\s*\}\}/g;
    this.placeholders = new Placeholders(isSet ? pattern : NOTHING, (action) => {
      this.used.add(action);
      return this.valueOf(action) ?? standIn(action);
    });
  }

  private valueOf(action: string): string | undefined {
    return /^\{\{\s*`([^`]*)`\s*\}\}$/.exec(action)?.[1] ?? evaluate(action, this.sets[0] as ParameterSet);
  }

  /** A text with what is known filled in, and whether that was all. The rest is left out. */
  resolve(typed: string): { text: string; isKnown: boolean } {
    const actions = typed.match(this.placeholders.pattern) ?? [];
    for (const action of actions) this.used.add(action);
    return {
      text: typed.replace(this.placeholders.pattern, (action) => this.valueOf(action) ?? ''),
      isKnown: actions.every((action) => this.valueOf(action) !== undefined),
    };
  }

  /** Whether the Applications of the set differ in a text. */
  varies(typed: string): boolean {
    const actions = typed.match(this.placeholders.pattern) ?? [];
    return actions.some((action) => new Set(this.sets.map((set) => evaluate(action, set))).size > 1);
  }

  /** A `values` string without the lines that only the template engine can decide on. */
  withoutLogic(text: string): string {
    let depth = 0;
    const isCertain = (line: string): boolean => {
      const before = depth;
      depth += line.match(/\{\{-?\s*(?:if|range|with|define|block)\b/g)?.length ?? 0;
      depth -= line.match(/\{\{-?\s*end\b/g)?.length ?? 0;
      return before === 0 && !hasLogic(line);
    };
    return this.hasLogic(text) ? text.split('\n').filter(isCertain).join('\n') : text;
  }

  hasLogic(text: string): boolean {
    return text.search(this.placeholders.pattern) !== -1 && hasLogic(text);
  }

  /** What is not proved, given the actions that have been filled. */
  findings(): Diagnostic[] {
    const { object, at } = this.found;
    const show = (actions: string[]): string => listed(actions, 8);
    const unknown = [...this.used].filter((action) => this.valueOf(action) === undefined);
    const varying = [...this.used].filter((action) => this.varies(action));
    const example = unknown.map(parameterIn).find(Boolean)?.name ?? 'name';
    const findings: Diagnostic[] = [];
    if (unknown.length > 0) {
      const message = `rendered with stand-ins for ${show(unknown)}, which only Argo CD can fill: pods that depend on them are not proved`;
      findings.push(
        notice('unknown-parameter', message, `give them under "vars", as in vars: {${example}: ...}`, at),
      );
    }
    if (varying.length > 0) {
      const message = `the Applications of this set differ in ${show(varying)}. One is rendered, and "nothing lost" is not proved for the others`;
      const fix = 'to check another, give its parameters under "vars" and run "tolerate generate --check"';
      findings.push(warning('one-of-many', message, fix, at));
    }
    const hasOwnTemplate = listAt(object, 'spec', 'generators').some((each) =>
      /"template":\{.*"sources?":/.test(JSON.stringify(each)),
    );
    if (textAt(object, 'spec', 'templatePatch') || hasOwnTemplate) {
      const message =
        'a templatePatch or the template of a generator is not applied, so "nothing lost" is not proved';
      findings.push(
        warning('values-not-read', message, 'check that it sets no tolerations, and replaces no values', at),
      );
    }
    return findings;
  }
}
