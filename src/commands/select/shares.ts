import { join, resolve } from 'node:path';
import type { FormName } from '../../forms/name.js';
import { addTo, groupsOf, remembered } from '../../kube/memo.js';
import { listAt } from '../../kube/path.js';
import { asksNothing } from '../../plan/plan.js';
import { type Deployer, keyOfDeployer } from '../../repo/deployer.js';
import {
  chartFolderOf,
  clusterOf,
  type Doubt,
  doubtOf,
  type Proposal,
  subjectOf,
  type Unit,
} from '../../repo/unit.js';
import { hasFolder } from '../../routes/index.js';
import type { Layer, Selector } from '../../spec/model.js';

// Units that have one source share a target, as long as they are to get the same.

/** Some units of one source, and what is asked for them. */
export interface Share {
  /** Stands for all whose layers say the same. */
  selector: Selector;
  proposal: Proposal;
  units: Unit[];
  /** Set where the source also goes to places that are to get something else. */
  outsiders?: Deployer[];
  /** Why no output can reach these units alone. */
  doubt?: Doubt;
}

const saysSomething = (layer: Layer): boolean =>
  layer.skip !== undefined || Boolean(layer.undoes?.length) || !asksNothing({ layers: [layer], rules: [] });

/** Equal for selectors that ask for the same. */
function keyOfSelector(selector: Selector): string {
  const { component, layers, rules, emit, routes, helm, output, runTimePods, problems } = selector;
  const asked = layers.filter(saysSomething).map((layer) => ({ ...layer, name: '' }));
  const all = [component, rules, emit, routes, helm, output, runTimePods, problems.length, asked];
  return JSON.stringify(all, (key, value) => (key === 'at' ? undefined : value));
}

/** For each selector, the first that asks for the same. Those outside any environment come first. */
export function alikeSelectors(selectors: readonly Selector[]): Map<Selector, Selector> {
  const firsts = new Map<string, Selector>();
  const ordered = selectors.toSorted(
    (a, b) => Number(a.environment !== null) - Number(b.environment !== null),
  );
  return new Map(ordered.map((each) => [each, remembered(firsts, keyOfSelector(each), () => each)]));
}

/** The values file that a proposal edits, which reaches whatever reads it. */
const valuesFileOf = ({ settings }: Proposal, folder: string): string | undefined => {
  const { emit: form = 'auto' } = settings;
  const last =
    (form !== 'auto' && hasFolder({ emit: form as FormName })) || Object.keys(settings).length > 2
      ? undefined
      : listAt(settings, 'helm', 'values').at(-1);
  return typeof last === 'string' ? resolve(folder, last) : undefined;
};

function inseparable(other: Unit): Doubt {
  const { kind = other.kind, name = other.name, namespace } = other.placed ?? {};
  const cluster = clusterOf(other);
  const where = `${namespace ? ` in the namespace ${namespace}` : ''}${cluster ? ` of the cluster ${cluster}` : ''}`;
  return doubtOf(
    'environments',
    `any change to it would also reach ${kind} ${name}${where}, for which the spec asks for something else`,
    'give each a deployer or a values file of its own, or ask the same for both',
  );
}

const placeOf = ({ deployer }: Unit): string | undefined => deployer && keyOfDeployer(deployer);

export class Sharer {
  /** By values file. */
  private readonly readers = new Map<string, Unit[]>();

  constructor(
    units: readonly Unit[],
    private readonly selectorOf: (unit: Unit) => Selector | undefined,
    private readonly folder: string,
  ) {
    for (const unit of units)
      for (const file of [...(unit.values ?? []), join(chartFolderOf(unit) ?? '', 'values.yaml')])
        addTo(this.readers, file, unit);
  }

  /** A unit that reads the file which a proposal edits, and that is to get something else. */
  private otherReader(proposal: Proposal, selector: Selector): Unit | undefined {
    const readers = this.readers.get(valuesFileOf(proposal, this.folder) ?? '') ?? [];
    return readers.find((unit) => !unit.doubt && this.selectorOf(unit) !== selector);
  }

  /** The shares of some units, of which `others` are in the same source, and are to get something else. */
  private confined(selector: Selector, proposal: Proposal, units: Unit[], others: readonly Unit[]): Share[] {
    const outsiders = others.flatMap(({ deployer }) => deployer ?? []);
    const reader = this.otherReader(proposal, selector);
    if (others.length === 0 && !reader) return [{ selector, proposal, units }];
    const places = new Set(units.map(placeOf));
    const twin = others.find((each) => places.has(placeOf(each)));
    const share = { selector, proposal, units, outsiders };
    if (!twin && !proposal.settings.helm) return [share];
    return [...groupsOf(units, ({ apart }) => JSON.stringify(apart?.settings)).values()].map((some) => {
      const { apart, deployer } = some[0] as Unit;
      if (apart && !this.otherReader(apart, selector)) return { ...share, proposal: apart, units: some };
      const isRouted = deployer?.entry ?? Object.keys(proposal.settings).length > 2;
      const doubt = twin || !isRouted ? inseparable((twin ?? reader ?? others[0]) as Unit) : undefined;
      return { ...share, units: some, doubt };
    });
  }

  /** The shares of the units that have one proposal. */
  sharesOf(proposal: Proposal, units: readonly Unit[]): Share[] {
    const keyOf = (unit: Unit): string => (unit.workload ? subjectOf(unit) : '');
    const bySubject = groupsOf(units, keyOf);
    const othersOf = (unit: Unit): Unit[] =>
      (bySubject.get(keyOf(unit)) ?? []).filter((each) => this.selectorOf(each) !== this.selectorOf(unit));
    const placesOf = (unit: Unit): string => JSON.stringify(othersOf(unit).map(placeOf).sort());
    return [...groupsOf(units, this.selectorOf)].flatMap(([selector, own]) =>
      selector
        ? [...groupsOf(own, placesOf).values()].flatMap((some) =>
            this.confined(selector, proposal, some, othersOf(some[0] as Unit)),
          )
        : [],
    );
  }
}
