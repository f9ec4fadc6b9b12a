import { CORDON } from './admission.js';
import { groupsOf, remembered } from './memo.js';
import { labelOf, labelsWhere, type Requirement } from './node-selection.js';
import { poolNamer, wordFor } from './pool-names.js';
import { nodeGroup, type ClusterNode, type NodeGroup, type Pool } from './pool.js';
import { formatTaint, type Labels } from './toleration.js';

/** Something about a node that can change a verdict, and a word for it in the name of a group. */
type Trait = [identity: string, word: string];

/**
 * Returns a function that gives a node's traits. Label values that no workload can tell apart are no trait,
 * so that selecting one hostname splits off one node and not all of them.
 */
function traitReader(requirements: readonly Requirement[]): (node: ClusterNode) => Trait[] {
  const names = new Set(requirements.flatMap(({ field, values }) => (field ? values : [])));
  const ofLabels = requirements.filter(({ field }) => !field);
  const interests = [...groupsOf(ofLabels, ({ key }) => key)]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([key, all]) => ({
      key,
      values: new Set(all.flatMap(({ values }) => values)),
      operators: new Set(all.map(({ operator }) => operator)),
    }));

  return ({ name, labels, taints, cordoned }) => {
    const traits: Trait[] = names.has(name) ? [[`name ${name}`, name]] : [];
    for (const { key, values, operators } of interests) {
      const value = labelOf(labels, key);
      if (value === undefined) continue;
      if (values.has(value) || operators.has('Gt') || operators.has('Lt'))
        traits.push([`label ${key}=${value}`, wordFor(key, value)]);
      else if (operators.has('Exists') || operators.has('DoesNotExist'))
        traits.push([`label ${key}`, wordFor(key)]);
    }
    const taintTraits = taints.map((taint): Trait => [
      `taint ${formatTaint(taint)}`,
      cordoned && taint.key === CORDON.key ? 'cordoned' : wordFor(taint.key, taint.value),
    ]);
    return [...traits, ...taintTraits.sort(), ...(cordoned ? [['cordon', 'cordoned'] as Trait] : [])];
  };
}

/** Nodes of one pool that have the same traits. */
interface Alike {
  traits: Trait[];
  aliases: string[];
  members: [ClusterNode, ...ClusterNode[]];
}

const sharedLabels = ([first, ...others]: Alike['members']): Labels =>
  labelsWhere(first.labels, (key, value) => others.every(({ labels }) => labelOf(labels, key) === value));

const naturally = new Intl.Collator('en', { numeric: true }).compare;

/** The parts of one pool, each named for what sets it apart from the others. */
function nameParts(pool: string, parts: readonly Alike[]): NodeGroup[] {
  const partsWith = new Map<string, number>();
  for (const [identity] of parts.flatMap(({ traits }) => traits))
    partsWith.set(identity, (partsWith.get(identity) ?? 0) + 1);
  return parts.map(({ traits, aliases, members }) => {
    const words = traits
      .filter(([identity]) => partsWith.get(identity) !== parts.length)
      .map(([, word]) => word);
    const [first] = members;
    const isSingledOut = members.length === 1 && words.includes(first.name);
    return nodeGroup({
      source: 'nodes',
      name: [...new Set([pool, ...(isSingledOut ? [first.name] : words)])].join('/'),
      aliases: [pool, ...aliases],
      // A value that differs between members is one that no workload tells apart, so any member's will do.
      labels: first.labels,
      sharedLabels: sharedLabels(members),
      taints: first.taints,
      cordoned: first.cordoned,
      ...(first.isUnlisted && { isUnlisted: first.isUnlisted }),
      nodes: members.map(({ name }) => name),
    });
  });
}

export interface Grouping {
  /** What the workloads ask of nodes. */
  requirements: readonly Requirement[];
  /** Pools whose names the nodes take where they match. */
  described: readonly Pool[];
  /** Names of nodes or pools that must not share a group with other nodes. */
  setApart: readonly string[];
}

/** Groups the nodes of each pool that get the same verdict from every workload. */
export function groupNodes(nodes: readonly ClusterNode[], grouping: Grouping): NodeGroup[] {
  const traitsOf = traitReader(grouping.requirements);
  const namesOf = poolNamer(grouping.described);
  const pools = new Map<string, Map<string, Alike>>();
  const named = nodes
    .toSorted((one, other) => naturally(one.name, other.name))
    .map((node) => ({ node, names: namesOf(node) }));
  // The name of a pool means that pool, and not also the nodes elsewhere that have it as a role.
  const setApart = grouping.setApart.filter((name) => !named.some(({ names: [pool] }) => pool === name));
  for (const { node, names } of named) {
    const [pool] = names;
    const aliases = setApart.filter((name) => name === node.name || names.includes(name));
    const traits = [...traitsOf(node), ...aliases.map((name): Trait => [`alias ${name}`, name])];
    const key = JSON.stringify(traits);
    const parts = remembered(pools, pool, () => new Map<string, Alike>());
    if (!parts.get(key)?.members.push(node)) parts.set(key, { traits, aliases, members: [node] });
  }
  return [...pools]
    .flatMap(([pool, parts]) => nameParts(pool, [...parts.values()]))
    .sort((one, other) => naturally(one.name, other.name));
}
