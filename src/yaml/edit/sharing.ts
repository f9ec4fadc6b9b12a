import type { RawDocument } from '../stream.js';
import { inside, isKeyRemoval, keptIndexes, sameChange, type Change, type Step } from './change.js';
import { dataOf, Verbatim } from './data.js';
import { entryAt, MERGE_KEY, type Entry, type Node, type Root } from './outline.js';
import { contestedKey } from './refusal.js';

/** What must happen to a text so that a change reaches its own paths and no others. */
interface Unsharing {
  /** Shared values to write out first. The result needs another look, since a copy may hold aliases. */
  copies?: Change;
  /** The change, without the parts that arrive through an alias or a merge key. */
  direct?: Change;
}

type Children = Map<Step, Change>;

/** The fate of a node inside a replaced value or a removed item. */
const GONE: Change = { kind: 'value', before: undefined, value: Symbol('gone') };

const resolved = (node: Node): Node => node.target ?? node;
const copying = (value: unknown): Change => ({ kind: 'value', before: undefined, value, copy: true });
const mergedInto = (map: Node): Node | undefined => entryAt(map, MERGE_KEY)?.value;

/** The maps, or aliases of maps, that a map merges in. The first to have a key gives it. */
function mergeSources(map: Node): Node[] {
  const merged = mergedInto(map);
  if (!merged) return [];
  const list = resolved(merged);
  return list.kind === 'list' ? list.entries.map(({ value }) => value) : [merged];
}

function lookUp(source: Node, key: Step): Entry | undefined {
  const map = resolved(source);
  let entry = entryAt(map, key);
  for (const next of mergeSources(map)) entry ??= lookUp(next, key);
  return entry;
}

/** A change that says the whole new value needs no copy of the old one. */
const overwrites = (change: Change | undefined, old: Node): boolean =>
  change !== undefined && (change.kind === 'value' || resolved(old).entries.length === 0);

/** Walks in document order, so the fate of an anchor is known before any of its aliases is met. */
class Sharing {
  private readonly fates = new Map<Node, Change | undefined>();
  /** Merged aliases that would bring a new key to a map that must not get it. */
  private readonly leaking = new Set<Node>();

  constructor(private readonly document: RawDocument) {}

  visit(node: Node, change: Change | undefined): Unsharing {
    if (change?.kind === 'value') {
      this.discard(node);
      this.fates.set(node, change);
      return { direct: change };
    }
    this.fates.set(node, change);
    if (node.target) return this.visitAlias(node, node.target, change);
    if (node.entries.length === 0) return { direct: change };
    const wanted = change?.kind === 'inside' ? change.children : new Map<Step, Change>();
    const kept = change?.kind === 'items' ? keptIndexes(change.items) : undefined;
    const copies = new Map<Step, Change>();
    const direct = new Map(wanted);
    node.entries.forEach(({ key, value }, index) => {
      if (kept && !kept.has(index)) return this.discard(value);
      if (key === MERGE_KEY) return;
      const step = key ?? index;
      const result = this.visit(value, wanted.get(step));
      if (result.copies) copies.set(step, result.copies);
      if (result.direct) direct.set(step, result.direct);
      else direct.delete(step);
    });
    this.visitMerge(node, wanted, copies, direct);
    return { copies: inside(copies), direct: kept ? change : inside(direct, change?.before) };
  }

  private discard(node: Node): void {
    this.fates.set(node, GONE);
    for (const { value } of node.entries) this.discard(value);
  }

  private visitAlias(alias: Node, target: Node, change: Change | undefined): Unsharing {
    const fate = this.fates.get(target);
    if (sameChange(change, fate)) return {};
    if (overwrites(change, target)) return { direct: change };
    const losesKey = change?.kind === 'inside' && [...change.children.values()].some(isKeyRemoval);
    const canMerge = target.kind === 'map' && fate === undefined && !losesKey;
    return { copies: copying(canMerge ? new Map([[MERGE_KEY, this.copy(alias)]]) : this.copy(target)) };
  }

  private visitMerge(map: Node, wanted: Children, copies: Children, direct: Children): void {
    const merged = mergedInto(map);
    if (!merged) return;
    const sources = mergeSources(map);
    const changesOf = (source: Node): Children | undefined => {
      const fate = this.fates.get(resolved(source));
      return fate?.kind === 'inside' ? fate.children : undefined;
    };
    const arriving = sources.flatMap((source) => [...(changesOf(source)?.keys() ?? [])]);
    for (const key of new Set([...wanted.keys(), ...arriving])) {
      const change = wanted.get(key);
      const giver = sources.find((source) => lookUp(source, key));
      const newGiver = sources.find((source) => source === giver || changesOf(source)?.has(key));
      const own = entryAt(map, key);
      if (own && newGiver && own.start < merged.start) throw contestedKey(this.document, own);
      if (own) continue;
      const inherited = giver && lookUp(giver, key)?.value;
      const arrives = newGiver && changesOf(newGiver)?.get(key);
      if (sameChange(change, arrives) && (!giver || giver === newGiver)) direct.delete(key);
      else if (inherited && !overwrites(change, inherited)) copies.set(key, copying(this.copy(inherited)));
      else if (!change && newGiver) this.leaking.add(newGiver);
    }
    const written = this.visitSources(merged);
    if (written) copies.set(MERGE_KEY, written);
  }

  /** The copies needed in the value of a merge key. */
  private visitSources(node: Node): Change | undefined {
    if (node.target) {
      const fate = this.fates.get(node.target);
      const canStay = fate === undefined || (fate.kind === 'inside' && node.target.kind === 'map');
      return canStay && !this.leaking.has(node) ? undefined : copying(this.copy(node.target));
    }
    if (node.kind !== 'list') return this.visit(node, undefined).copies;
    const copies = new Map<Step, Change>();
    node.entries.forEach(({ value }, index) => {
      const written = this.visitSources(value);
      if (written) copies.set(index, written);
    });
    return inside(copies);
  }

  /** A node as the writer takes it, without its anchors and comments. A mapping becomes a `VerbatimMap`. */
  private copy(node: Node): unknown {
    if (node.kind === 'empty') return null;
    if (node.kind === 'list') return node.entries.map(({ value }) => this.copy(value));
    if (node.kind === 'map')
      return new Map(node.entries.map(({ key = '', keyText = key, value }) => [keyText, this.copy(value)]));
    const typed = this.document.text.slice(node.start, node.end);
    if (node.style === 'block' || typed.includes('\n')) return dataOf(this.document.text, node);
    return new Verbatim(node.tag ? `${node.tag} ${typed || '""'}` : typed);
  }
}

export const unshare = (document: RawDocument, root: Root, change: Change): Unsharing =>
  root.hasAliases ? new Sharing(document).visit(root, change) : { direct: change };
