import { extname, join } from 'node:path';
import { startOf, warning, type Diagnostic } from '../../../diagnostics/diagnostic.js';
import { collecting } from '../../../diagnostics/failure.js';
import type { Files } from '../../../io/files.js';
import { showPath } from '../../../io/paths.js';
import { MAX_SPEC_BYTES, namesIn } from '../../../io/read.js';
import { isHidden, walk } from '../../../io/walk.js';
import { remembered } from '../../../kube/memo.js';
import { varsFileScope, type Scope } from './scope.js';

/** In the order in which Ansible tries them. */
const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

export const isYamlName = (name: string): boolean => EXTENSIONS.includes(extname(name));

/** By name within each folder, so `a/z` comes before `a.yml`. */
export const inAnsibleOrder = (files: readonly string[]): string[] =>
  files
    .map((file) => file.replaceAll('/', '\0'))
    .sort()
    .map((file) => file.replaceAll('\0', '/'));

/** A file of variables, or those that Ansible reads in a folder, from the weakest. */
export function readVars(path: string, files: Files, diagnostics: Diagnostic[]): Scope[] {
  if (files.kindOf(path) !== 'folder') {
    const text = collecting(diagnostics, () => files.read({ path }, MAX_SPEC_BYTES));
    return text === undefined ? [] : [varsFileScope(text, showPath(path), diagnostics)];
  }
  // Run from inside the folder, our own output would be read back.
  const isOutput = (relative: string): boolean => showPath(join(path, relative)) === 'generated';
  const tree = walk(path, (relative) => isHidden(relative) || relative.endsWith('~') || isOutput(relative));
  for (const folder of tree.folders) files.dependOn(folder);
  return inAnsibleOrder(tree.files)
    .filter((relative) => isYamlName(relative) && !/\..*\//.test(relative))
    .flatMap((relative) => readVars(join(path, relative), files, diagnostics));
}

/** A `group_vars` or `host_vars` folder, which need not exist. Its files are read when they are asked for. */
export class VarsFolder {
  private readonly entries: Set<string>;
  private readonly scopes = new Map<string, Scope[]>();

  constructor(
    private readonly path: string,
    private readonly files: Files,
  ) {
    this.entries = new Set(namesIn(path).filter((name) => !isHidden(name) && !/~$|\.bak$/.test(name)));
    if (files.kindOf(path)) files.dependOn(path);
  }

  /** The groups or hosts that it has variables for. */
  owners(): string[] {
    return [...new Set([...this.entries].map((name) => name.replace(/\.(?:ya?ml|json)$/, '')))].sort();
  }

  scopesOf(owner: string, diagnostics: Diagnostic[]): Scope[] {
    return remembered(this.scopes, owner, () => {
      const [first, ...ignored] = EXTENSIONS.map((extension) => owner + extension)
        .filter((name) => this.entries.has(name))
        .map((name) => join(this.path, name));
      const message = `Ansible ignores this file, since "${owner}" has another file or folder`;
      for (const file of ignored.map(showPath))
        diagnostics.push(warning('unused-variable', message, 'move its variables there', startOf(file)));
      return first ? readVars(first, this.files, diagnostics) : [];
    });
  }
}
