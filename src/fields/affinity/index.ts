import { type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { type Data, dataAt, formatPath, getAt, isData, listAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import type { Assignment } from '../../kube/values.js';
import type { Layer } from '../../spec/model.js';
import { printYaml } from '../../yaml/print.js';
import {
  type Difference,
  type Field,
  type FieldPlan,
  type Item,
  type Request,
  settingsOf,
  valueIn,
} from '../field.js';
import { without } from '../multiset.js';
import { runOnIn } from '../node-selector/settings.js';
import { namesOfPools, type PoolChoice, readChoice } from '../pools/choice.js';
import { cannotPin, canPin } from '../pools/pin.js';
import { compareAffinity, formatTerms } from './compare.js';
import { affinityOf, isAffinity, LISTS, onlyRules, rulesOf } from './rules.js';
import { keptOn, preferring } from './terms.js';

/** What the layers ask of an affinity. One pool to run on is left to the nodeSelector. */
interface Wishes {
  runOn?: PoolChoice;
  prefer?: PoolChoice;
}

type AffinityPlan = FieldPlan<Data> & Wishes;

function wishesOf(layers: readonly Layer[]): Wishes {
  const [runOn, prefer] = [runOnIn(layers), settingsOf<PoolChoice>(layers, AFFINITY).at(-1)];
  return { ...(runOn?.pools[1] && { runOn }), ...(prefer?.pools[0] && { prefer }) };
}

function granted(affinity: Data, { runOn, prefer }: Wishes): Data {
  const kept = runOn ? keptOn(affinity, runOn.pools) : affinity;
  return prefer ? preferring(kept, prefer.pools) : kept;
}

function plan(request: Request): AffinityPlan {
  const { slot, pinning, earlier, findings } = request;
  const had = valueIn(slot, AFFINITY);
  const wishes = wishesOf(pinning);
  const { runOn, prefer } = wishes;
  const isUnmet = runOn && !canPin(request, 'affinity', earlier.nodeSelector?.wanted as Labels, runOn);
  if (prefer && !slot.fields.affinity) {
    const outcome = `is allowed on ${namesOfPools(prefer.pools)} but does not prefer those nodes`;
    findings.push(cannotPin(request, 'affinity', outcome, prefer.at));
  }
  if (!(runOn ?? prefer) || !slot.fields.affinity) return { wanted: had, changed: false };
  const met = isUnmet ? { prefer } : wishes;
  const wanted = granted(had, met);
  return { wanted, changed: without(rulesOf(wanted), rulesOf(had)).length > 0, ...met };
}

/** A chart's built-in rules often hold only while its `affinity` is empty, so only one that is in use is changed. */
function planUnseen(
  layers: readonly Layer[],
  places: readonly Assignment[],
  findings: Diagnostic[],
): Assignment[] {
  const wishes = wishesOf(layers);
  const { at } = wishes.runOn ?? wishes.prefer ?? {};
  if (!at) return [];
  const keys = Object.keys(wishes).join(' and ');
  const inUse = places.filter(({ value }) => isAffinity(value) && rulesOf(value).length > 0);
  const named = (some: readonly Assignment[]): string => some.map(({ path }) => formatPath(path)).join(', ');
  if (inUse.length === 0 || inUse.length < places.length) {
    const left = named(places.filter((place) => !inUse.includes(place))) || 'affinity';
    const message = `without a chart, ${left} is left out, since setting it may switch off the chart's own anti-affinity: those pods get only the tolerations of ${keys}`;
    findings.push(warning('cannot-pin', message, 'add "chart", or set that affinity in your values', at));
  }
  if (inUse.length > 0) {
    const message = `without a chart, ${keys} can only set ${named(inUse)}, unchecked, and would pin a DaemonSet too`;
    findings.push(warning('not-checked', message, 'add "chart", or use allowOn', at));
  }
  return inUse.map(({ path, value }) => ({
    path,
    value: { nodeAffinity: granted(value as Data, wishes).nodeAffinity },
  }));
}

function compare({ wanted, runOn, prefer }: AffinityPlan, had: Data, actual: Data): Difference[] {
  if (wanted === actual) return [];
  const differences = compareAffinity(wanted, had, actual);
  // Where the spec asks for no affinity, a deployer may set its own.
  return (runOn ?? prefer) ? differences : differences.map(({ text }) => ({ code: 'unwanted', text }));
}

/** It stands in both lists that we may set, so that a probe shows what setting either would push out. */
function markerRules({ key }: Item): Item[] {
  const pools = [{ name: '', labels: { [String(key)]: 'probe' }, taints: [] }];
  return rulesOf(preferring(keptOn({}, pools), pools));
}

const NONE: Data = Object.freeze({});

type Explained = { affinity?: Data; pools?: string[]; preferredPools?: string[] };

const namesIn = (choice: PoolChoice | undefined): string[] => choice?.pools.map(({ name }) => name) ?? [];

export const AFFINITY: Field<Data, AffinityPlan> = {
  name: 'affinity',
  needsPath: true,
  shape: 'a mapping of nodeAffinity, podAffinity and podAntiAffinity',
  isValue: isAffinity,
  valueOf: (held) => (held ? onlyRules(held) : NONE),
  keys: ['runOn', 'prefer'],
  read: (typed, cursor, definitions) => readChoice('prefer', typed, cursor, definitions),
  plan,
  planUnseen,
  compare,
  probing: {
    names: /(?<!(?:pod|anti|session)[-_]?)affinity\b/i,
    mayReplace: (present) => isData(present) || JSON.stringify(present) === '[]',
    items: rulesOf,
    replaced: (present) => rulesOf({ nodeAffinity: getAt(present, ['nodeAffinity']) ?? present }),
    marker: (key) => ({ key }),
    spell(items, as, { path = [] } = {}) {
      const whole = affinityOf(items.flatMap((item) => (item.operator ? item : markerRules(item))));
      const value = /node[-_]?affinity$/i.test(String(path.at(-1))) ? dataAt(whole, 'nodeAffinity') : whole;
      return as === 'list' ? value : printYaml(value);
    },
  },
  explain: ({ wanted, runOn, prefer }): Explained => ({
    affinity: { ...wanted },
    pools: namesIn(runOn),
    preferredPools: namesIn(prefer),
  }),
  lines({ affinity, pools = [], preferredPools = [] }: Explained) {
    const preferences = listAt(affinity, ...LISTS.preferred).map((each) => getAt(each, ['preference']));
    const all: [string, unknown[], string, string[]][] = [
      ['required', listAt(affinity, ...LISTS.required), 'runOn', pools],
      ['preferred', preferences, 'prefer', preferredPools],
    ];
    return all.flatMap(([kind, terms, key, names]): [string, string][] =>
      names.length > 0 ? [[`${kind} node affinity ${formatTerms(terms)}`, `${key} ${names.join(', ')}`]] : [],
    );
  },
};
