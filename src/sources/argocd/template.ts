import { Placeholders, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { asDoubt, type Diagnostic, notice, warning } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { dataAt, escapeRegExp, listAt, mapStrings, stringsIn, textAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import { unread, unreadFields } from '../../repo/field-table.js';
import type { Resource } from '../../repo/objects.js';
import { loadStream } from '../../yaml/load.js';
import { HARMLESS_PATCH } from './fields.js';
import { ASSUMED, CONTROL, evaluate, OPEN, parameterIn, type ParameterSet } from './parameters.js';
import { applicationPath, isGoTemplate, specOf } from './written.js';

const NOTHING = /(?!)/g;
/** Argo CD's older syntax leaves what is no parameter, such as a template for the chart, as it is. */
const PLAIN_PARAMETER = /\{\{\s*[A-Za-z_][\w./[\]-]*\s*\}\}/g;
const WHOLE_LINE = /^[ \t]*(?:\{\{(?:(?!\}\}).)*\}\}[ \t]*)+$/gm;

/** Whether the shape of a text, and not only a value in it, is up to the template. */
const hasLogic = (text: string): boolean =>
  CONTROL.test(text.replace(/\{\{-|-\}\}/g, (sign) => sign.replace('-', ''))) ||
  text.search(WHOLE_LINE) !== -1;

/** A word that will do as a name, a namespace or a value. */
const standIn = (action: string): string =>
  action
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.slice(-2)
    .join('-')
    .replace(/^(?=\d)/, 'p') ?? 'parameter';

function isHarmlessPatch(text: string): boolean {
  if (/Replace|Force/.test(text)) return false;
  const documents = collecting([], () => loadStream(text, 'templatePatch'));
  return documents !== undefined && unreadFields(documents[0], HARMLESS_PATCH).length === 0;
}

/** The `{{...}}` of an ApplicationSet, as one of its Applications has them. In an Application they are plain text. */
export class Template {
  readonly placeholders: Placeholders;
  /** The parameters, over the spec's `vars`. */
  private readonly given: ParameterSet;

  constructor(
    readonly found: Resource,
    vars: Labels,
    readonly parameters: ParameterSet = new Map(),
  ) {
    this.given =
      Object.keys(vars).length > 0 ? new Map([...Object.entries(vars), ...parameters]) : parameters;
    this.placeholders = new Placeholders(this.pattern(), (action) => this.valueOf(action) ?? standIn(action));
  }

  private pattern(): RegExp {
    if (this.found.kind !== 'ApplicationSet') return NOTHING;
    if (!isGoTemplate(this.found)) return PLAIN_PARAMETER;
    const wholes = stringsIn(dataAt(this.found.object, 'spec', 'template'))
      .filter((text) => CONTROL.test(text) && this.valueOf(text) !== undefined)
      .map((text) => `^${escapeRegExp(text)}$`);
    return new RegExp([...wholes, TEMPLATE_ACTION.source].join('|'), 'gs');
  }

  get typedName(): string {
    const { found } = this;
    return textAt(found.object, ...applicationPath(found), 'metadata', 'name') ?? found.name ?? '';
  }

  get name(): string {
    return this.known(this.typedName);
  }

  /** Where the Application puts the objects that name no namespace. */
  get namespace(): string | undefined {
    return this.known(textAt(specOf(this.found), 'destination', 'namespace')) || undefined;
  }

  private valueOf(action: string): string | undefined {
    return evaluate(action, this.given) ?? this.parameters.get(ASSUMED + action);
  }

  private actionsIn(value: unknown): string[] {
    return [...new Set(stringsIn(value).flatMap((text) => text.match(this.placeholders.pattern) ?? []))];
  }

  /** A text with what is known filled in, and whether that was all. The rest is left out. */
  resolve(typed: string): { text: string; isKnown: boolean } {
    return {
      text: typed.replace(this.placeholders.pattern, (action) => this.valueOf(action) ?? ''),
      isKnown: this.actionsIn(typed).every((action) => this.valueOf(action) !== undefined),
    };
  }

  /** A value with what is known filled in. The rest stays as it is. `vars` do not count unless `withVars`. */
  known<Value>(value: Value, withVars = true): Value {
    const valueOf = (action: string): string =>
      (withVars ? this.valueOf(action) : evaluate(action, this.parameters)) ?? action;
    return mapStrings(value, (text) => text.replace(this.placeholders.pattern, valueOf)) as Value;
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
    return this.hasLogic(text) && !this.resolve(text).isKnown
      ? text.split('\n').filter(isCertain).join('\n')
      : text;
  }

  hasLogic(text: string): boolean {
    return text.search(this.placeholders.pattern) !== -1 && hasLogic(text);
  }

  /** What is not proved, given the part of the Application that bears on its pods. */
  findings(part: unknown): Diagnostic[] {
    const { at } = this.found;
    const actions = this.actionsIn(part);
    const unknown = actions.filter((action) => this.valueOf(action) === undefined);
    // One that names a values file is known too: a cluster for which no file fits is given nothing.
    const isOfCluster = (action: string): boolean =>
      !unknown.includes(action) &&
      this.parameters.has(OPEN) &&
      evaluate(action, this.parameters) === undefined;
    const assumed = actions.filter(isOfCluster);
    const findings: Diagnostic[] = [];
    if (unknown.length > 0) {
      const example = unknown.map(parameterIn).find(Boolean) ?? 'name';
      const message = `rendered with placeholders for ${listed(unknown, 8)}, which only Argo CD can fill: pods that depend on them are not proved`;
      const fix = `give them under "vars", as in vars: {${example}: ...}`;
      findings.push(asDoubt(notice('unknown-parameter', message, fix, at)));
    }
    if (assumed.length > 0) {
      const message = `only the cluster knows every value of ${listed(assumed, 8)}, so only those Applications of this set were checked whose values are known here`;
      const fix = 'to check another, give its parameters under "vars" and run "tolerate verify"';
      findings.push(asDoubt(warning('one-of-many', message, fix, at)));
    }
    return findings;
  }

  /** The doubt about what is laid over the template. */
  overrides(): Diagnostic[] {
    const { object, at } = this.found;
    const hasOwnTemplate = listAt(object, 'spec', 'generators').some((each) =>
      /"template":\{.*"sources?":/.test(JSON.stringify(each)),
    );
    const patch = textAt(object, 'spec', 'templatePatch') ?? '';
    const { text, isKnown } = this.resolve(patch);
    const printed = this.valueOf(patch) ?? (isKnown ? text : undefined);
    if (printed !== undefined && isHarmlessPatch(printed) && !hasOwnTemplate) return [];
    const cause = `what the templatePatch or a generator's template of ${describe(this.found)} changes`;
    return [unread(cause, 'check by hand that it sets no tolerations and replaces no Helm values', at)];
  }
}
