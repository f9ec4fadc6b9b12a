import { basename, dirname, join, resolve } from 'node:path';
import { isError, type Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting, InputError, throwOnErrors } from '../diagnostics/failure.js';
import { showPath } from '../io/paths.js';
import { kindOf, MAX_SPEC_BYTES, notFound, readStdin, STDIN, type Inputs } from '../io/read.js';
import { isHidden, walk } from '../io/walk.js';
import { SPEC_SOURCES } from '../sources/index.js';
import { readGroupVars } from '../sources/kubespray/group-vars.js';
import { isVarsFile } from '../sources/kubespray/inventory.js';
import type { Spec } from '../spec/model.js';
import { isTypedInSpec, looksLikeSpec, readSpec } from '../spec/spec.js';
import { parseLocated } from '../yaml/located.js';

export const DEFAULT_SPEC = 'tolerate.yaml';

function fromFolder(folder: string, inputs: Inputs): Spec {
  const root = kindOf(join(folder, 'group_vars')) === 'folder' ? join(folder, 'group_vars') : folder;
  // Run from inside the inventory, our own output would be read back as a group.
  const tree = walk(root, (relative) => isHidden(relative) || join(root, relative) === resolve('generated'));
  for (const each of tree.folders) inputs.add(each);
  const problems: Diagnostic[] = [];
  const files = tree.files.filter(isVarsFile).flatMap((relative) => {
    const path = join(root, relative);
    return (
      collecting(problems, () => ({
        file: showPath(path),
        relative,
        text: inputs.read({ path }, MAX_SPEC_BYTES),
      })) ?? []
    );
  });
  throwOnErrors(problems);
  return { ...readGroupVars(showPath(root), files, process.cwd()), file: root };
}

function fromText(text: string, file: string): Spec {
  const name = file === STDIN ? file : showPath(file);
  const yaml = parseLocated(text, name, isTypedInSpec);
  if (looksLikeSpec(yaml.value))
    return readSpec(yaml, file, file === STDIN ? process.cwd() : dirname(file), SPEC_SOURCES);
  return { ...readGroupVars(name, [{ file: name, relative: basename(file), text }], process.cwd()), file };
}

async function read(source: string, text: string | undefined, inputs: Inputs): Promise<Spec> {
  if (source === '-') return fromText(text ?? (await readStdin(MAX_SPEC_BYTES)), STDIN);
  const path = resolve(source);
  if (text !== undefined) return fromText(text, path);
  if (kindOf(path) === undefined) {
    throw new InputError(
      notFound({ path }, 'name a spec or kubespray group_vars, or write a first spec with "tolerate init"'),
    );
  }
  if (kindOf(path) === 'file') return fromText(inputs.read({ path }, MAX_SPEC_BYTES), path);
  return kindOf(join(path, DEFAULT_SPEC))
    ? read(join(path, DEFAULT_SPEC), undefined, inputs)
    : fromFolder(path, inputs);
}

/** Files that a broken spec names and that are not there, so that one run shows every error. */
function missingFiles({ targets }: Spec): Diagnostic[] {
  return targets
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

/** Reads a spec, or kubespray's group_vars, from a file, a folder or (`-`) standard input. */
export async function loadSpec(source: string, text: string | undefined, inputs: Inputs): Promise<Spec> {
  const spec = await read(source, text, inputs);
  if (spec.diagnostics.some(isError))
    throwOnErrors([...spec.diagnostics, ...missingFiles(spec)].sort(byPlace));
  return spec;
}
