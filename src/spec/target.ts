import type { FormName } from '../forms/name.js';
import type { Mention, SourceKind, SourceKinds } from './component.js';
import { inEnvironment, withPathsFilled } from './environment-paths.js';
import type { Environment } from './environments.js';
import type { HelmSettings, SourceKey, Target } from './model.js';
import { SELECT } from './select.js';
import type { TypedComponent } from './typed.js';

/** The forms that `emit: auto` tries, from the least to the most that a user has to look after. */
const ROUTES: readonly FormName[] = ['in-place', 'component', 'transformer', 'overlay', 'values', 'policy'];

function sourceOf(base: Mention, change: Mention | undefined, kinds: SourceKinds): SourceKey | undefined {
  if (change?.source) return change.source;
  const takesHelm = kinds.find(({ name }) => name === base.source?.type)?.hasChart;
  if (base.source && (takesHelm || !change?.helm)) return base.source;
  return (base.helm ?? change?.helm) && { type: 'helm', paths: [] };
}

function checkHelm({ helm, emit, rules, via }: Target, { cursor }: Mention): void {
  const at = cursor.in('helm');
  if (!helm.chart && !helm.paths?.length) {
    const fix = 'name the chart, or the values paths to set';
    at.fail('missing-key', 'helm needs "chart" or "paths"', fix);
  } else if (!helm.chart && rules[0]) {
    const fix = 'add "chart", or remove the rules';
    const message = 'workload rules need a chart: without one, there are no workloads to match';
    at.fail('missing-key', message, fix, rules[0].at);
  }
  if (emit === 'in-place' && helm.values.length === 0) {
    const message = '"emit: in-place" edits the last values file, and there is none';
    at.fail('missing-key', message, 'list one under "values", or use "emit: values"');
  }
  if (via && !helm.chart)
    at.fail('missing-key', '"via" needs a chart to compare with', 'add "chart"', via.at);
}

/** A component as it stands in one environment, which may have its say. */
export function buildTarget(
  component: string,
  base: Mention,
  environment: Environment,
  kinds: SourceKinds,
): Target | undefined {
  const { cursor } = base;
  const change = environment.changes?.get(component);
  const source = sourceOf(base, change, kinds);
  if (!source) {
    const names = kinds.map(({ name }) => name).sort();
    const message = `component "${component}" has no source`;
    return cursor.fail('missing-key', message, `add one of ${names.join(', ')}`, cursor.keyAt);
  }
  const lastToSay = (key: keyof TypedComponent): Mention => (change?.typed[key] ? change : base);
  const [output, via] = (['output', 'via'] as const).map((key) => {
    const { typed, cursor: at } = lastToSay(key);
    return typed[key] ? at.in(key).file(typed[key]) : undefined;
  });
  const { forms } = kinds.find(({ name }) => name === source.type) as SourceKind;
  const emit = lastToSay('emit').typed.emit ?? (source.type === SELECT ? 'auto' : forms[0]);
  if (emit !== 'auto' && !forms.includes(emit)) {
    const at = lastToSay('emit').cursor.in('emit');
    const message = `the source "${source.type}" cannot be written as "${emit}"`;
    at.fail('invalid-value', message, `use ${forms.join(' or ')}`);
  }
  if (via && source.type === SELECT) {
    const fix = 'remove "via", and list the clusters under "select.cluster"';
    cursor.fail('unknown-key', '"via" has no meaning beside "select"', fix, via.at);
  }
  const own = [base, ...(change ? [change] : [])].map(({ placing }) => placing(environment.definitions));
  const values = [...(base.helm?.values ?? []), ...(change?.helm?.values ?? [])];
  const helm: HelmSettings = { ...base.helm, ...change?.helm, values };
  // An edit in place would also reach the deployers that `via` leaves out.
  const mayEdit = !via && (source.type !== 'helm' || values.length > 0);
  const routes = ROUTES.filter((form) => forms.includes(form) && (mayEdit || form !== 'in-place'));
  const target: Target = {
    component,
    environment: environment.name,
    source,
    helm,
    ...(emit === 'auto' ? { emit: routes[0] as FormName, routes } : { emit }),
    ...(output && { output: inEnvironment(output, environment.name, cursor).path }),
    ...(via && { via }),
    runTimePods: lastToSay('runTimePods').typed.runTimePods ?? environment.runTimePods ?? 'set',
    sets: environment.definitions.sets,
    layers: [...environment.layers, ...own.map(({ layer }) => layer)],
    rules: own.flatMap(({ rules }) => rules),
    at: cursor.keyAt,
  };
  if (source.type === 'helm') checkHelm(target, base);
  return withPathsFilled(target, cursor);
}
