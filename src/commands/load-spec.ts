import { dirname, join, resolve } from 'node:path';
import { type Diagnostic, isError } from '../diagnostics/diagnostic.js';
import { badInput, collecting, InputError } from '../diagnostics/failure.js';
import type { Files } from '../io/files.js';
import { showPath } from '../io/paths.js';
import { kindOf, MAX_SPEC_BYTES, notFound, readStdin, STDIN } from '../io/read.js';
import { type Data, isData } from '../kube/path.js';
import { SOURCES } from '../sources/index.js';
import { hostsFormatOf } from '../sources/kubespray/ansible/hosts-files.js';
import { openInventory } from '../sources/kubespray/ansible/inventory.js';
import { specOfInventory } from '../sources/kubespray/spec.js';
import type { Spec } from '../spec/model.js';
import { locateObject } from '../spec/object.js';
import type { Spec as SpecObject } from '../spec/schema-type.js';
import { isTypedInSpec, looksLikeSpec, readSpec } from '../spec/spec.js';
import { type LocatedYaml, parseLocated } from '../yaml/located.js';
import { poolReader } from './node-files.js';

export const DEFAULT_SPEC = 'tolerate.yaml';

/** A path, `-` for standard input, or the spec itself. */
export type SpecSource = string | SpecObject;

/** The paths of one without a file start at the current folder. */
const specOf = (yaml: LocatedYaml, file: string, files: Files): Spec =>
  readSpec(yaml, file, file === STDIN ? process.cwd() : dirname(file), SOURCES, poolReader(files));

/** Its errors are among its diagnostics. `amend` changes what is typed. */
export async function parseSpec(
  source: SpecSource,
  given: string | undefined,
  files: Files,
  amend = (typed: Data): Data => typed,
): Promise<Spec> {
  if (typeof source !== 'string') {
    if (given !== undefined)
      throw badInput('usage', 'the spec is given both as an object and as "text"', 'leave one of them out');
    const located = locateObject(source);
    if (isData(located.value)) return specOf({ ...located, value: amend(located.value) }, STDIN, files);
    const fix = 'give the path of one spec, or the spec as an object';
    throw badInput('wrong-type', 'this is neither a path nor a plain object', fix, located.at([]));
  }
  const path = source === '-' ? STDIN : resolve(source);
  const asInventory = (text?: string): Spec =>
    specOfInventory(openInventory(path, text, files), process.cwd());
  if (given === undefined && path !== STDIN && kindOf(path) !== 'file') {
    const fix = 'name a spec or a kubespray inventory, or write a first spec with "tolerate init"';
    if (!kindOf(path)) throw new InputError(notFound({ path }, fix));
    const inside = join(path, DEFAULT_SPEC);
    return kindOf(inside) ? parseSpec(inside, undefined, files, amend) : asInventory();
  }
  const text =
    given ?? (path === STDIN ? await readStdin(MAX_SPEC_BYTES) : files.read({ path }, MAX_SPEC_BYTES));
  const problems: Diagnostic[] = [];
  const yaml = collecting(problems, () => parseLocated(text, showPath(path), isTypedInSpec));
  if (yaml && looksLikeSpec(yaml.value))
    return specOf({ ...yaml, value: amend(yaml.value as Data) }, path, files);
  if (!yaml && !hostsFormatOf(text, showPath(path))) throw new InputError(problems);
  return asInventory(text);
}

/** Files that a broken spec names and that are not there, so that one run shows every error. */
function missingFiles({ targets, selectors = [] }: Spec): Diagnostic[] {
  return [...targets, ...selectors]
    .flatMap(({ source, helm, layers, rules }) => [
      ...source.paths.filter(({ path }) => !/[*?[{]/.test(path)),
      ...helm.values,
      ...[...layers, ...rules.map(({ layer }) => layer)].flatMap(({ additions }) =>
        additions.flatMap(({ from }) => from ?? []),
      ),
    ])
    .filter(({ path }) => kindOf(path) === undefined)
    .map((file) => notFound(file));
}

const byPlace = ({ at: one }: Diagnostic, { at: other }: Diagnostic): number =>
  one && other && one.file === other.file ? one.line - other.line || one.column - other.column : 0;

/** Reads a spec, or a kubespray inventory, from a file, a folder, standard input or an object. */
export async function loadSpec(source: SpecSource, text: string | undefined, files: Files): Promise<Spec> {
  const spec = await parseSpec(source, text, files);
  if (!spec.diagnostics.some(isError)) return spec;
  const all = [...spec.diagnostics, ...missingFiles(spec)].sort(byPlace);
  // Where there is nothing to generate, the warnings say what was passed over.
  throw new InputError(all.some(({ code }) => code === 'nothing-to-generate') ? all : all.filter(isError));
}
