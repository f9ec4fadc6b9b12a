import { basename, dirname, join } from 'node:path';
import { asGap, warning } from '../../diagnostics/diagnostic.js';
import { throwOnErrors } from '../../diagnostics/failure.js';
import { formatPosition } from '../../diagnostics/format.js';
import type { FormName } from '../../forms/name.js';
import type { Ledger } from '../../io/ledger.js';
import { posixRelative, showPath } from '../../io/paths.js';
import { groupsOf } from '../../kube/memo.js';
import { dataAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { type Deployer, graphOf, keyOfDeployer, takesAny } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { emptyGraph, takes } from '../../repo/graph.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { claimName, nameAll, shortName, validName } from '../../repo/names.js';
import { treeOf } from '../../repo/tree.js';
import {
  clusterOf,
  type Doubt,
  doubtOf,
  keyOfUnit,
  type Proposal,
  subjectOf,
  type Unit,
} from '../../repo/unit.js';
import { hasFolder } from '../../routes/index.js';
import { SOURCES } from '../../sources/index.js';
import { Cursor } from '../../spec/cursor.js';
import { targetOfKeys } from '../../spec/deploy.js';
import type { Outsider, Selected, Selector, Target } from '../../spec/model.js';
import { SELECT, splitName } from '../../spec/select.js';
import type { TypedComponent } from '../../spec/typed.js';
import { printFlow } from '../../yaml/print.js';
import { groupUnits, type Proposed } from '../init/components.js';
import { about, nameOfTarget } from '../jobs.js';
import type { Run } from '../run.js';
import { asTyped, type Choice } from './conditions.js';
import { filesOf } from './facts.js';
import { alikeSelectors, type Share, Sharer } from './shares.js';

const whyOf = ({ conditions: { at, ...conditions } }: Choice): string =>
  `select: ${Object.keys(conditions).length > 0 ? printFlow(asTyped(conditions)) : 'all'} (${formatPosition(at)})`;

const keyOf = ({ kind, namespace, name }: Pick<Unit, 'kind' | 'namespace' | 'name'>): string =>
  JSON.stringify([kind, namespace, name]);

/** Tells the workloads of a source that some units stand for. `all` are those of its build. */
function takerOf({ settings }: Proposal, units: readonly Unit[], all: readonly Unit[]): Selected['takes'] {
  if (!settings.kustomize) {
    const keys = new Set(units.map(keyOf));
    return (workload) => keys.has(keyOf(workload));
  }
  return (wanted) => {
    const isExact = ({ workload }: Unit): unknown => workload && keyOf(workload) === keyOf(wanted);
    // A deployer may rename what a kustomization makes, and a chart may name it anew in each build.
    const isAlike = ({ workload, deployer }: Unit): unknown =>
      workload?.kind === wanted.kind &&
      (workload.name === wanted.name || (deployer?.amend && workload.name?.includes(wanted.name ?? '')));
    const test = [isExact, isAlike].find((each) => units.some(each) || all.some(each));
    return !test || units.some(test);
  };
}

function outsiderOf(deployer: Deployer, run: Run): Outsider {
  const graph = graphOf(deployer, treeOf(run, 'output')) ?? emptyGraph();
  const { path, index: own } = deployer.resource?.origin ?? {};
  return {
    name: `${deployer.name} in the cluster ${deployer.clusterName}`,
    isReachedBy: (file, index) =>
      takes(graph, KUSTOMIZATION_NAMES.includes(basename(file)) ? dirname(file) : file) ||
      (file === path && index === own),
  };
}

class TargetMaker {
  /** The names of the targets so far, in lower case. */
  private readonly taken = new Set<string>();
  private readonly byRoot: Map<string | undefined, Unit[]>;

  constructor(
    units: readonly Unit[],
    private readonly choices: ReadonlyMap<Unit, Choice>,
    private readonly run: Run,
  ) {
    this.byRoot = groupsOf(units, ({ root }) => root);
  }

  private named(
    { component, environment }: Selector,
    wanted: string,
  ): Pick<Target, 'component' | 'environment'> {
    const prefix = `${environment ?? ''}/`;
    const claimed = claimName(`${prefix}${component}/${wanted}`, this.taken);
    return { component: claimed.slice(prefix.length), environment };
  }

  private selected(units: readonly Unit[], unit: string): Selected {
    return {
      unit,
      units: units.map(keyOfUnit),
      why: whyOf(this.choices.get(units[0] as Unit) as Choice),
      clusters: [...new Set(units.flatMap((each) => clusterOf(each) ?? []))].sort(),
      files: [...new Set(units.flatMap((each) => filesOf(each, this.run)))],
      deployers: new Set(units.flatMap(({ deployer }) => (deployer ? keyOfDeployer(deployer) : []))),
      takes: () => true,
      doubts: [],
    };
  }

  /** A target with nothing to read, and a row that says why. */
  unread(selector: Selector, units: readonly Unit[], { cause, fix }: Doubt): Target {
    const [{ kind, name = null, namespace = null, path, at, release, workload }] = units as [Unit];
    const object = (release ?? workload) && { group: '', kind, namespace, name };
    const subject = object ? describe(object) : showPath(path);
    const doubt = asGap(warning('not-checked', `not checked: ${subject}: ${cause.trim()}`, fix, at), object);
    return {
      ...selector,
      ...this.named(selector, shortName({ name: name ?? '', home: posixRelative(this.run.home, path) })),
      source: { type: SELECT, paths: [{ path }] },
      emit: 'in-place',
      routes: undefined,
      selected: { ...this.selected(units, ''), units: [], doubts: [{ ...doubt, doubt: cause }] },
    };
  }

  target({ selector, proposal, units, outsiders }: Share, unit: string, wanted: string): Target {
    const { settings, release, guess } = proposal;
    const [{ at = selector.at, root, chart }] = units as [Unit];
    const files = [
      ...new Set(units.flatMap((each) => (typeof each.proposal === 'object' && each.proposal.file) || [])),
    ];
    const name = this.named(selector, wanted);
    const cursor = new Cursor({ at: () => at, keyAt: () => at }, [], this.run.home);
    const emit = selector.routes ? (settings.emit ?? 'auto') : selector.emit;
    const keys = {
      ...settings,
      ...(files.length > 0 && { manifests: files.sort().map((file) => posixRelative(this.run.home, file)) }),
      ...(release && { helm: { ...dataAt(settings, 'helm'), release } }),
      // Whatever lists the output is judged, so the component need not name it.
      via: undefined,
      emit,
    };
    const own = targetOfKeys(name, keys as TypedComponent, cursor, SOURCES) as Target;
    // An edit of the source would reach the outsiders too.
    const isShared = outsiders !== undefined && proposal !== units[0]?.apart;
    const routes = own.routes?.filter((each) => !isShared || hasFolder({ emit: each }));
    const refusal = 'an edit in place would also reach clusters for which the spec asks for something else';
    if (isShared && !routes && !hasFolder(own))
      cursor.fail('invalid-value', refusal, 'leave "emit" out', selector.at);
    throwOnErrors(about(name, cursor.diagnostics));
    const entry = { helm: { chart: posixRelative(this.run.home, chart ?? ''), values: ['FILE'] } };
    const fix = `say how it is installed, as in: deploy: ${printFlow([entry])}\nIf it is not, list it under "ignore"`;
    return {
      ...own,
      ...(routes && { routes, emit: routes[0] as FormName }),
      helm:
        own.source.type === 'manifests' || own.source.type === 'kustomize'
          ? own.helm
          : { ...own.helm, ...selector.helm, values: [...own.helm.values, ...selector.helm.values] },
      ...(selector.output && { output: join(selector.output, splitName(name.component).unit ?? '') }),
      runTimePods: selector.runTimePods,
      sets: selector.sets,
      layers: selector.layers,
      rules: selector.rules,
      selected: {
        ...this.selected(units, unit),
        ...(outsiders && {
          outsiders: new Map(outsiders.map((each) => [keyOfDeployer(each), outsiderOf(each, this.run)])),
        }),
        takes: takerOf(proposal, units, this.byRoot.get(root) ?? []),
        doubts: guess ? [unread(guess, fix, at)] : [],
      },
    };
  }
}

/** What a deployer that cannot be built would have of each source, were it like the others. */
const guessedFor = (deployer: Deployer, units: readonly Unit[], run: Run): Unit[] =>
  [...new Map(units.map((each) => [subjectOf(each), each])).values()]
    .filter(({ path }) => takesAny(deployer, [path], treeOf(run, 'output')))
    .map((each) => ({ ...each, deployer }));

/** A unit keeps the name under which it has output, whatever namesakes have come since. */
export function targetsOfUnits(
  units: readonly Unit[],
  chosen: ReadonlyMap<Unit, Choice>,
  ledgers: readonly Ledger[],
  run: Run,
): Target[] {
  const alike = alikeSelectors(run.spec.selectors ?? []);
  const choices = new Map(chosen);
  const maker = new TargetMaker(units, choices, run);
  const selectorOf = (unit: Unit): Selector | undefined => {
    const choice = choices.get(unit);
    return choice && !choice.doubt ? alike.get(choice.selector) : undefined;
  };
  const sharer = new Sharer(units, selectorOf, run.home);
  const unbuilt = units.filter(({ doubt }) => doubt?.reason === 'unbuildable');
  const former = new Map(ledgers.map((each) => [each.unit, each]));
  const shares = [...nameAll(groupUnits(units, run.home))].flatMap(([group, name]) => {
    const guessed = unbuilt.flatMap((broken) => {
      const some = guessedFor(broken.deployer as Deployer, group.units, run);
      const choice = choices.get(broken);
      const isAlike = (unit: Unit): boolean =>
        choices.get(unit)?.selector.component === choice?.selector.component;
      if (choice && group.units.some(isAlike))
        for (const unit of some) choices.set(unit, { ...choice, doubt: undefined });
      return some;
    });
    const own = sharer.sharesOf((group.units[0] as Proposed).proposal, [...group.units, ...guessed]);
    return own.map((share) => {
      const [first] = share.units as [Unit];
      const isOneOfMany = own.some((each) => each !== share && each.selector === share.selector);
      const telling = first.workload ? first.name : clusterOf(first);
      const suffix = isOneOfMany ? `-${validName(telling ?? '')}` : '';
      const unit = `${group.home}#${group.name}${suffix}`;
      const ledger = former.get(unit);
      const known = ledger && splitName(ledger.component);
      // A post-renderer of ours is told by the name of its component.
      if (run.spec.isSurvey && known && ledger.environment === null)
        share.selector = { ...share.selector, component: known.component };
      return { share, unit, name: known?.unit ?? name + suffix, isKnown: Boolean(ledger) };
    });
  });
  const placed = shares
    .toSorted((a, b) => Number(b.isKnown) - Number(a.isKnown))
    .map(({ share, unit, name }) =>
      share.doubt ? maker.unread(share.selector, share.units, share.doubt) : maker.target(share, unit, name),
    );
  const doubtOfUnit = (unit: Unit): Doubt | undefined =>
    choices.get(unit)?.doubt ??
    (typeof unit.proposal === 'object' ? undefined : doubtOf(unit.proposal ?? 'no-file'));
  const unreadUnits = groupsOf([...chosen.keys()].filter(doubtOfUnit), (unit) =>
    JSON.stringify([subjectOf(unit), unit.at, doubtOfUnit(unit)]),
  );
  const doubted = [...unreadUnits.values()].map((some) => {
    const [first] = some as [Unit];
    const selector = alike.get((chosen.get(first) as Choice).selector) as Selector;
    return maker.unread(selector, some, doubtOfUnit(first) as Doubt);
  });
  return [...placed, ...doubted].sort((a, b) => (nameOfTarget(a) < nameOfTarget(b) ? -1 : 1));
}
