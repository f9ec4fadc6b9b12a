import { type Diagnostic, distinct, error, type Position, warning } from '../../diagnostics/diagnostic.js';
import { throwOnErrors } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { isWithin } from '../../io/paths.js';
import { globMatches } from '../../kube/glob.js';
import { groupsOf } from '../../kube/memo.js';
import { type Data, stringsIn } from '../../kube/path.js';
import { homeOf, lineageOf } from '../../repo/deployer.js';
import { anyMatches, PathGlob } from '../../repo/path-globs.js';
import { clusterOf, type Doubt, doubtOf, type Unit } from '../../repo/unit.js';
import type { Conditions, Selector } from '../../spec/model.js';
import { GLOB_KEYS } from '../../spec/typed.js';
import type { Run } from '../run.js';
import { type Facts, factsOf, type GlobKey } from './facts.js';

/** The component that takes a unit. */
export interface Choice {
  selector: Selector;
  conditions: Conditions;
  /** Set where a condition could not be tested. */
  doubt?: Doubt;
}

const NAME_KEYS = ['namespace', 'name', 'kind', 'cluster'] as const;
const PLACEHOLDER = /\$\{.*\}|\{\{.*\}\}/;

/** Undefined where only the cluster knows a part of the text, and the rest fits. */
function fits(glob: string, text: string): boolean | undefined {
  const [start = '', end] = text.split(PLACEHOLDER);
  if (end === undefined) return globMatches(glob, text);
  const parts = glob.split(/[*?]/);
  const [first = '', last = ''] = [parts[0], parts.at(-1)];
  const mayFit =
    (start.startsWith(first) || first.startsWith(start)) && (end.endsWith(last) || last.endsWith(end));
  return globMatches(glob, text) || (mayFit && undefined);
}

const anyOf = (verdicts: readonly (boolean | undefined)[]): boolean | undefined =>
  verdicts.includes(true) || (verdicts.includes(undefined) && undefined);

export const oneOrMany = (value: unknown): unknown =>
  Array.isArray(value) && value.length === 1 ? value[0] : value;

/** A map of conditions, as a person would write it. */
export const asTyped = (conditions: object): Data =>
  Object.fromEntries(Object.entries(conditions).map(([key, value]) => [key, oneOrMany(value)]));

/** Tests one map of conditions, and remembers which of its globs have matched anything. */
class Test {
  private readonly paths: PathGlob[];
  private readonly used = new Set<string>();

  constructor(private readonly conditions: Conditions) {
    this.paths = (conditions.path ?? []).map((glob) => new PathGlob(glob));
  }

  /** Undefined where that cannot be told. */
  isMetBy(facts: Facts): boolean | undefined {
    const { conditions, paths, used } = this;
    const { labels } = facts;
    const verdicts = [
      paths.length === 0 || anyMatches(paths, facts.path ?? []),
      ...NAME_KEYS.map((key) => {
        const each = conditions[key]?.map((glob) => {
          const isLike = (text: string): boolean => globMatches(glob, text);
          const verdict =
            facts[key] &&
            anyOf([
              ...facts[key].map((text) => fits(glob, text)),
              key === 'name' && isLike(facts.written ?? ''),
              key === 'namespace' && Boolean(facts.perhaps?.some(isLike)) && undefined,
            ]);
          if (facts[key] && verdict !== false) used.add(key + glob);
          return verdict;
        });
        return !each || anyOf(each);
      }),
      ...Object.entries(conditions.labels ?? {}).map(([key, value]) => {
        const own = String(labels?.[key]);
        return labels && (PLACEHOLDER.test(own) ? fits(value, own) : own === value);
      }),
    ];
    return verdicts.includes(false) ? false : verdicts.every(Boolean) || undefined;
  }

  idle(): [key: GlobKey, glob: string][] {
    return GLOB_KEYS.flatMap((key) =>
      (this.conditions[key] ?? [])
        .filter((glob, index) => !(key === 'path' ? this.paths[index]?.isUsed : this.used.has(key + glob)))
        .map((glob): [typeof key, string] => [key, glob]),
    );
  }
}

/** In a repository that holds more, a spec means what lies in its folder, or what a cluster there is given. */
function nearSpec(units: readonly Unit[], folder: string): Set<Unit> {
  const near = units.filter(({ path, deployer }) => {
    const top = lineageOf(deployer).at(-1);
    return isWithin(path, folder) || (top && (top.entry ?? isWithin(homeOf(top), folder)));
  });
  return new Set(near.length > 0 ? near : units);
}

/** The mistakes of the selectors, each with what there is to choose from. */
function mistakesOf(
  tests: ReadonlyMap<Conditions, Test>,
  choices: ReadonlyMap<Unit, Choice>,
  all: readonly Facts[],
  { spec }: Run,
): Diagnostic[] {
  const { selectors = [], environmentsAt, deploy = [] } = spec;
  const valuesOf = (key: GlobKey): string[] => {
    const own = (facts: Facts): string[] =>
      (key === 'path' ? facts.path?.filter((path) => path !== '.').slice(-2) : facts[key]) ?? [];
    return [...new Set(all.flatMap(own))].sort();
  };
  const fixFor = (key: GlobKey, glob: string): string =>
    valuesOf(key).length > 0
      ? chooseFrom(glob, valuesOf(key))
      : 'under "deploy", list the kustomizations or charts that you apply to each cluster';
  const clusters = [...valuesOf('cluster'), ...deploy.map(({ environment }) => environment)];
  const taking = new Set([...choices.values()].map(({ selector }) => selector.component));
  const unknown = (name: string, at?: Position, more = ''): Diagnostic =>
    error('invalid-value', `there is no cluster named "${name}"`, fixFor('cluster', name) + more, at);
  return selectors.flatMap(({ component, environment, conditions, at }) => {
    if (environment !== null && !clusters.includes(environment)) {
      const more =
        '\nOr give the environment its own "deploy", or limit each component that selects with "environments"';
      return unknown(environment, environmentsAt?.get(environment), more);
    }
    const report = taking.has(component) ? warning : error;
    const idle = conditions.flatMap((each) =>
      (tests.get(each)?.idle() ?? []).map(([key, glob]) => {
        if (key === 'cluster') return unknown(glob, each.at);
        const message = `nothing that is deployed has the ${key} "${glob}"`;
        return report('matches-nothing', message, fixFor(key, glob), each.at);
      }),
    );
    if (taking.has(component) || idle.length > 0) return idle;
    const there = (['kind', 'namespace', 'cluster'] as const).flatMap((key) =>
      valuesOf(key)[0] ? `${key}: ${listed(valuesOf(key))}` : [],
    );
    const fix =
      there.length > 0
        ? `a workload or release must meet all conditions, and not be under "ignore" or belong to another component. Those here have:\n${there.join('\n')}`
        : 'nothing that is deployed was found. Check the folder of the spec, or list what you apply to a cluster under "deploy"';
    return error('matches-nothing', `the component "${component}" selects nothing`, fix, at);
  });
}

function doubtOfSelection(facts: Facts): Doubt {
  const open = new Set(stringsIn({ ...facts, written: '' }).filter((each) => PLACEHOLDER.test(each)));
  const why =
    open.size > 0
      ? `only the cluster can fill in ${listed([...open])}`
      : 'a part of it has a namespaceOverride';
  const cause = `it is not known whether it is selected, since ${why}`;
  return doubtOf('templated', cause, 'select it by its path, or give any variable under "vars"');
}

/** For each free unit, the last component that selects it. Warnings join those about the spec. */
export async function chooseUnits(
  units: readonly Unit[],
  isFree: (unit: Unit) => boolean,
  run: Run,
): Promise<Map<Unit, Choice>> {
  const { selectors = [], environments, diagnostics, isSurvey } = run.spec;
  const tests = new Map(
    selectors.flatMap(({ conditions }) => conditions.map((each) => [each, new Test(each)] as const)),
  );
  const byEnvironment = groupsOf(selectors, ({ environment }) => environment);
  const near = nearSpec(units, run.home);
  const choices = new Map<Unit, Choice>();
  const all: Facts[] = [];
  for (const unit of units) {
    const facts = await factsOf(unit, run);
    all.push(facts);
    const verdicts = new Map([...tests].map(([conditions, test]) => [conditions, test.isMetBy(facts)]));
    const cluster = clusterOf(unit) ?? '';
    const own = byEnvironment.get(environments.includes(cluster) && !isSurvey ? cluster : null) ?? [];
    // What could not be read may be in any cluster.
    for (const selector of isFree(unit) ? (unit.doubt && !cluster ? selectors : own) : []) {
      const possible = selector.conditions.filter(
        (each) => verdicts.get(each) !== false && (each.path ?? near.has(unit)),
      );
      const conditions = possible.find((each) => verdicts.get(each)) ?? possible[0];
      if (!conditions) continue;
      const unsure = verdicts.get(conditions) ? undefined : doubtOfSelection(facts);
      choices.set(unit, { selector, conditions, doubt: unit.doubt ?? unsure });
    }
  }
  if (isSurvey) return choices;
  const mistakes = distinct([
    ...mistakesOf(tests, choices, all, run),
    ...[...choices.values()].flatMap(({ selector, doubt }) => (doubt ? [] : selector.problems)),
  ]);
  throwOnErrors(mistakes);
  diagnostics.push(...mistakes);
  return choices;
}
