import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { masked, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { badInput, collecting, type InputError } from '../../diagnostics/failure.js';
import { ancestorsOf, showPath, wayFrom } from '../../io/paths.js';
import { kindOf, readTextIfPresent } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { dataAt, formatPath, getAt, listAt, type Path } from '../../kube/path.js';
import { readKustomization } from '../../repo/kustomization.js';
import { withDocument } from '../../repo/objects.js';
import type { Wire } from '../../repo/wiring.js';
import { canMark, editDocument, isSops } from '../../yaml/edit/index.js';
import { addWiring, type Wired, withdrawWiring } from '../../yaml/edit/wired.js';
import { loadDocument, loadStream } from '../../yaml/load.js';
import { contentStart, type RawDocument, splitStream } from '../../yaml/stream.js';

/** The user's files as they are to be, by their physical paths. */
export type Edited = Map<string, FileChange>;

/** What a mark says in place of a form, where each run makes its wiring anew. */
export const REMADE = 'anew';

/** Each string in a value, with the way to it. */
export function stringsAt(value: unknown, path: Path = []): [Path, string][] {
  if (typeof value === 'string') return [[path, value]];
  return Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, each]) =>
    stringsAt(each, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

/** Says why a file cannot take its wiring. */
const refusal = (cause: string): InputError => badInput('not-wired', cause, 'make the edit by hand');

/** Revises one document. The actions of a Go template are hidden meanwhile, since they are no YAML. So are those of a new `entry`. */
function revised(
  document: RawDocument,
  revise: (readable: RawDocument, entry: unknown) => string,
  entry?: unknown,
): string {
  const own = masked(document.text, TEMPLATE_ACTION);
  const added = masked(typeof entry === 'string' ? entry : '', TEMPLATE_ACTION);
  const text = revise({ ...document, text: own.text }, added.text || entry);
  // A string that starts with an action is printed bare while that is hidden.
  const quoted = `${own.text}"${added.text}"`.match(/"tolerateMask[^"\n]*"/g) ?? [];
  const requoted = quoted.reduce(
    (all, each) => (all.includes(each) ? all : all.replace(each.slice(1, -1), () => each)),
    text,
  );
  return added.unmask(own.unmask(requoted));
}

/** Whether an alias also leads to the value at a path, or to one that holds it. */
function isShared(data: unknown, path: Path): boolean {
  const [seen, shared] = [new Set<unknown>(), new Set<unknown>()];
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    if (seen.has(value)) return void shared.add(value);
    seen.add(value);
    Object.values(value).forEach(visit);
  };
  visit(data);
  return path.some((_, index) => shared.has(getAt(data, path.slice(0, index + 1))));
}

function wiredInto(document: RawDocument, wire: Wire, wired: Wired): string {
  const { holder, entry, replaces } = wire;
  const data = loadDocument(document);
  const path = [...(holder?.path ?? []), ...wire.path];
  const items = listAt(data, ...path);
  if ((replaces ? [getAt(data, path)] : items).some((each) => isDeepStrictEqual(each, entry)))
    return document.text;
  if (!canMark(document))
    throw refusal(`${document.file} is JSON, which has no comments to mark the entry as tolerate's`);
  if (isSops(data))
    throw refusal(`${document.file} is encrypted with SOPS, and an edit would break its checksum`);
  // A list that we have copied from its anchor is made anew in each run, and so is all that is added to it.
  const own = wire.mayCopy && withdrawWiring(document, ({ form }) => form === REMADE);
  const uncopied = own && loadDocument({ ...document, text: own });
  const isCopy = own && isShared(uncopied, path) && !isShared(uncopied, path.slice(0, -1));
  if (isCopy) wired = { ...wired, form: REMADE };
  if (isCopy && isShared(data, path)) return addWiring(document, [{ path, value: [...items, entry] }], wired);
  if (isShared(data, path))
    throw refusal(
      `${formatPath(path)} of ${document.file} is shared with other places through a YAML anchor`,
    );
  const edit = replaces
    ? { path, value: entry }
    : { path, items: [...items.map((_, keep) => ({ keep })), { add: entry }] };
  return addWiring(document, [edit], wired);
}

/** An item is added after the last one, which may stand in an `if` of a template. This moves it below the `end`. */
function outsideBlocks(text: string, before: string, { path }: Wire): string {
  const [lines, old] = [text.split('\n'), before.split('\n')];
  const added = lines.findIndex((line, index) => line !== old[index]);
  if (lines.length !== old.length + 1) return text;
  const depthOf = (line: string): number =>
    (line.match(/\{\{-?\s*(?:if|range|with)\b/g)?.length ?? 0) - (line.match(/\{\{-?\s*end\b/g)?.length ?? 0);
  const key = old.findLastIndex((line, index) => index < added && line.includes(`${String(path.at(-1))}:`));
  let depth = old.slice(key, added).reduce((sum, line) => sum + depthOf(line), 0);
  let place = added;
  while (depth > 0 && place < old.length) depth += depthOf(old[place++] ?? '');
  return place === added ? text : old.toSpliced(place, 0, lines[added] ?? '').join('\n');
}

/** A file's text with one wire in it, marked as that of the output in a folder. Throws an InputError where that is not safe. */
export function withWire(text: string, wire: Wire, form: string, folder: string): string {
  const name = showPath(wire.file);
  const documents = [...splitStream(text, name)];
  const index = wire.index ?? documents.findIndex((each) => contentStart(each) < each.text.length);
  const document = documents[index];
  if (!document) throw refusal(`${name} is empty`);
  const wired = { form, way: wayFrom(dirname(wire.file), folder) };
  const add = (readable: RawDocument, entry: unknown): string =>
    wiredInto(readable, { ...wire, entry }, wired);
  const edited = revised(document, add, wire.entry);
  return withDocument(text, index, outsideBlocks(edited, document.text, wire));
}

/** A file's text without some of its wiring. */
export const withoutWiring = (text: string, file: string, goes: (wired: Wired) => boolean): string =>
  [...splitStream(text, showPath(file))]
    .map((document) => revised(document, (readable) => withdrawWiring(readable, goes)))
    .join('');

/** The folder that the overlay in a folder is built from. */
function baseOf(folder: string): string | undefined {
  const file = join(folder, 'kustomization.yaml');
  const data = collecting([], () => loadStream(readTextIfPresent(file) ?? '', file)[0]);
  const [base] = readKustomization(file, dataAt(data)).resources;
  return base && kindOf(base) === 'folder' ? base : undefined;
}

/**
 * A mark remembers the path that an overlay took the place of, whose source may have moved since. `unwired` is the text
 * of a file without the wiring of some folders. Where that brings back a dead path, this gives the live one.
 */
export function withLivePaths(wired: string, unwired: string, file: string, folders: string[]): string {
  const bases = folders.flatMap((folder) => [baseOf(folder) ?? []].flat().map((base) => ({ folder, base })));
  if (bases.length === 0) return unwired;
  const before = [...splitStream(wired, file)];
  const revise = (document: RawDocument, index: number): string => {
    const [had, has] = [before[index] ?? document, document].map((each) => loadDocument(each));
    const edits = stringsAt(had).flatMap(([path, ours]) => {
      const restored = getAt(has, path);
      if (typeof restored !== 'string' || restored === ours) return [];
      return bases.flatMap(({ folder, base }) => {
        // A kustomization counts from its own folder, and a deployer from one above it.
        const from = ancestorsOf(dirname(file)).find((each) => join(each, ours) === folder);
        if (!from || kindOf(join(from, restored))) return [];
        return { path, value: (restored.startsWith('./') ? './' : '') + wayFrom(from, base) };
      });
    });
    return editDocument(document, edits);
  };
  return [...splitStream(unwired, file)]
    .map((each, index) => collecting([], () => revise(each, index)) ?? each.text)
    .join('');
}
