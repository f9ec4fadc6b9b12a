import { after, childOf, isRecord, listOf, sameData, type Change } from './change.js';
import { loadValue, tryLoad } from './data.js';
import { scanJson } from './json-scanner.js';
import { columnOf, frame, nextLine } from './lines.js';
import { endsInBlockScalar, isBlockScalar, type Entry, type Node } from './outline.js';
import { scanOutline } from './scanner.js';

/** The data of one entry, by the loader. */
function loadEntry(text: string, parent: Node, { key, start, value }: Entry): unknown {
  if (parent.style === 'flow') return loadValue(text.slice(value.start, value.end));
  // A dash in front of the entry stands two columns to its left.
  const lines = ' '.repeat(columnOf(text, start)) + text.slice(start, nextLine(text, value.end));
  return childOf(loadValue(`\n${lines.replace(/^(?=[^\r\n])/gm, '  ')}`), key ?? 0);
}

/** Loads the block scalar at the end of an entry, if there is one: it may have taken in lines. */
function endsAsBefore(text: string, parent: Node, entry: Entry, data: unknown): boolean {
  const { value } = entry;
  if (isBlockScalar(value)) return sameData(loadEntry(text, parent, entry), data);
  const last = value.style === 'block' ? value.entries.at(-1) : undefined;
  if (!last) return true;
  const lastData = last.key === undefined ? listOf(data).at(-1) : childOf(data, last.key);
  return endsAsBefore(text, value, last, lastData);
}

/** Loads the entries that a change wrote, and the block scalars beside them. */
function holdsChange(text: string, node: Node, change: Change, intended: unknown): boolean {
  if (change.kind !== 'inside' || node.kind !== (isRecord(intended) ? 'map' : 'list')) return false;
  if (node.entries.length !== (Array.isArray(intended) ? intended : Object.keys(intended as object)).length)
    return false;
  return node.entries.every((entry, index) => {
    const step = entry.key ?? index;
    const [child, data] = [change.children.get(step), childOf(intended, step)];
    if (child?.kind === 'inside') return holdsChange(text, entry.value, child, data);
    if (data === undefined) return false;
    return child ? sameData(loadEntry(text, node, entry), data) : endsAsBefore(text, node, entry, data);
  });
}

/** Whether an edited text holds the intended data. Where no alias can spread a change, a look at its place will do. */
export function readsBack(original: string, edited: string, change: Change, isJson: boolean): boolean {
  const intended = after(change);
  const { text, lacksFinalEol } = frame(edited);
  const root = isJson ? scanJson(text, change) : scanOutline(text, change);
  const isLocal = root && !root.hasAliases && !(lacksFinalEol && endsInBlockScalar(root));
  if (isLocal && holdsChange(text, root, change, intended)) return true;
  // A duplicate key is our mistake, unless the document came with one.
  const loaded = tryLoad(edited);
  const cameWithOne = loaded === undefined && tryLoad(original) === undefined;
  return sameData(cameWithOne ? tryLoad(edited, true) : loaded, intended);
}
