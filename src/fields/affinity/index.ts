import { error, warning } from '../../diagnostics/diagnostic.js';
import { hasAnyNode, placementOf } from '../../kube/fit.js';
import { type Data, dataAt, getAt, isData, listAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import type { Layer } from '../../spec/model.js';
import { printYaml } from '../../yaml/print.js';
import {
  type Difference,
  type Field,
  type FieldPlan,
  type Item,
  namesOfPlaces,
  type Request,
  settingsOf,
} from '../field.js';
import { without } from '../multiset.js';
import { runOnIn } from '../node-selector/settings.js';
import { namesOfPools, type PoolChoice, readChoice } from '../pools/choice.js';
import { cannotPin, canPin } from '../pools/pin.js';
import { affinityOf, compareAffinity, formatTerms, isAffinity, LISTS, onlyRules, rulesOf } from './rules.js';
import { alternativesOf, keptTo, preferring, waysAround } from './terms.js';

/** What the layers ask of an affinity. One pool to run on is left to the nodeSelector. */
interface Wishes {
  runOn?: PoolChoice;
  prefer?: PoolChoice;
  avoid?: PoolChoice;
}

const KEYS = ['prefer', 'avoid'] as const;

type AffinityPlan = FieldPlan<Data> & Wishes;

/** `pinning` are the layers that may keep the pod on a pool. Any may keep it off one. */
export function wishesOf(layers: readonly Layer[], pinning = layers): Wishes {
  const lastOf = (some: readonly Layer[], key: keyof Wishes): PoolChoice | undefined =>
    settingsOf<Wishes>(some, 'affinity').findLast((each) => each[key])?.[key];
  const [runOn, prefer, avoid] = [runOnIn(pinning), lastOf(pinning, 'prefer'), lastOf(layers, 'avoid')];
  return {
    ...(runOn?.pools[1] && { runOn }),
    ...(prefer?.pools[0] && { prefer }),
    ...(avoid?.pools[0] && { avoid }),
  };
}

function granted(affinity: Data, { runOn, prefer, avoid }: Wishes): Data {
  const on = runOn ? keptTo(affinity, alternativesOf(runOn.pools)) : affinity;
  const kept = avoid ? keptTo(on, waysAround(avoid.pools)) : on;
  return prefer ? preferring(kept, prefer.pools) : kept;
}

function plan(request: Request, had: Data): AffinityPlan {
  const { workload, slot, pinning, earlier, findings } = request;
  const nodeSelector = earlier.nodeSelector?.wanted as Labels;
  const wishes = wishesOf(request.layers, pinning);
  const { runOn, prefer, avoid } = wishes;
  const isUnmet = runOn && !canPin(request, 'affinity', nodeSelector, runOn);
  if (prefer && !slot.fields.affinity) {
    const outcome = `is allowed on ${namesOfPools(prefer.pools)} but does not prefer those nodes`;
    findings.push(cannotPin(request, 'affinity', outcome, prefer.at));
  }
  if (avoid && !slot.fields.affinity)
    findings.push(cannotPin(request, 'affinity', `can still run on ${namesOfPools(avoid.pools)}`, avoid.at));
  if (!(runOn ?? prefer ?? avoid) || !slot.fields.affinity) return { wanted: had, changed: false };
  const met = isUnmet ? { prefer, avoid } : wishes;
  const wanted = granted(had, met);
  const hasNode = (affinity: Data): boolean =>
    hasAnyNode(placementOf(slot, { tolerations: [], nodeSelector, affinity }));
  if (avoid && !hasNode(wanted) && hasNode(granted(had, { ...met, avoid: undefined }))) {
    const message = `${describe(workload)} could run nowhere: it selects only nodes of ${namesOfPools(avoid.pools)}, which it is to avoid`;
    const fix = 'change what it selects, or give it a rule with "avoid: []"';
    findings.push(error('pool-clash', message, fix, avoid.at));
  }
  return { wanted, changed: without(rulesOf(wanted), rulesOf(had)).length > 0, ...met };
}

/** A chart's built-in rules often hold only while its `affinity` is empty, so only one that is in use is changed. */
const planUnseen: Field['planUnseen'] = (layers, places, findings) => {
  const wishes = wishesOf(layers);
  const { at } = wishes.runOn ?? wishes.prefer ?? wishes.avoid ?? {};
  if (!at) return [];
  const keys = Object.keys(wishes).join(' and ');
  const inUse = places.filter(({ value }) => isAffinity(value) && rulesOf(value).length > 0);
  if (inUse.length === 0 || inUse.length < places.length) {
    const left = namesOfPlaces(places.filter((place) => !inUse.includes(place))) || 'affinity';
    const message = `without a chart, ${left} is left out, since setting it may switch off the chart's own anti-affinity: those pods get only the tolerations of ${keys}`;
    findings.push(warning('cannot-pin', message, 'add "chart", or set that affinity in your values', at));
  }
  if (inUse.length > 0) {
    const message = `without a chart, ${keys} can only set ${namesOfPlaces(inUse)}, unchecked, and would pin a DaemonSet too`;
    findings.push(warning('not-checked', message, 'add "chart", or use allowOn', at));
  }
  return inUse.map(({ path, value }) => ({
    path,
    value: { nodeAffinity: granted(value as Data, wishes).nodeAffinity },
  }));
};

function compare({ wanted, runOn, prefer, avoid }: AffinityPlan, had: Data, actual: Data): Difference[] {
  if (wanted === actual) return [];
  const differences = compareAffinity(wanted, had, actual);
  // Where the spec asks for no affinity, a deployer may set its own.
  return (runOn ?? prefer ?? avoid)
    ? differences
    : differences.map(({ text }) => ({ code: 'unwanted', text }));
}

/** It stands in both lists that we may set, so that a probe shows what setting either would push out. */
function markerRules({ key }: Item): Item[] {
  const pools = [{ name: '', labels: { [String(key)]: 'probe' }, taints: [] }];
  return rulesOf(preferring(keptTo({}, alternativesOf(pools)), pools));
}

const NONE: Data = Object.freeze({});

type Explained = { affinity?: Data; pools?: string[]; preferredPools?: string[]; avoidedPools?: string[] };

const namesIn = (choice: PoolChoice | undefined): string[] => choice?.pools.map(({ name }) => name) ?? [];

export const AFFINITY: Field<Data, AffinityPlan> = {
  name: 'affinity',
  needsPath: true,
  shape: 'a mapping of nodeAffinity, podAffinity and podAntiAffinity',
  isValue: isAffinity,
  valueOf: (held) => (held ? onlyRules(held) : NONE),
  keys: ['runOn', ...KEYS],
  read: (typed, cursor, definitions) =>
    KEYS.some((key) => typed[key] !== undefined)
      ? Object.fromEntries(KEYS.map((key) => [key, readChoice(key, typed, cursor, definitions)]))
      : undefined,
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
  explain: ({ wanted, runOn, prefer, avoid }): Explained => ({
    affinity: { ...wanted },
    pools: namesIn(runOn),
    preferredPools: namesIn(prefer),
    ...(avoid && { avoidedPools: namesIn(avoid) }),
  }),
  lines({ affinity, pools = [], preferredPools = [], avoidedPools = [] }: Explained) {
    const preferences = listAt(affinity, ...LISTS.preferred).map((each) => getAt(each, ['preference']));
    const all: [string, unknown[], string, string[]][] = [
      ['required', listAt(affinity, ...LISTS.required), 'runOn', pools],
      ['required', listAt(affinity, ...LISTS.required), 'avoid', avoidedPools],
      ['preferred', preferences, 'prefer', preferredPools],
    ];
    return all.flatMap(([kind, terms, key, names]): [string, string][] =>
      names.length > 0 ? [[`${kind} node affinity ${formatTerms(terms)}`, `${key} ${names.join(', ')}`]] : [],
    );
  },
};
