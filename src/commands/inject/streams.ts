import { resolve } from 'node:path';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { kindOf, readStdin, readText, STDIN } from '../../io/read.js';
import { Workspace } from '../../repo/workspace.js';

export interface Stream {
  /** Null for standard input. */
  path: string | null;
  name: string;
  text: string;
  /** It was not named itself, but lies in a folder that was. */
  isFound?: boolean;
}

/** Our own output is left out: `generate` would only put it back. */
async function manifestsIn(folder: string, problems: Diagnostic[]): Promise<string[]> {
  const { findManifests } = await import('../../io/find-files.js');
  const { isGenerated } = await import('../../repo/generated.js');
  const workspace = new Workspace(new Map());
  const files = collecting(problems, () => findManifests({ path: folder }, workspace.files)) ?? [];
  return files.filter((file) => !isGenerated(physicalPath(file), workspace));
}

/** Reads files, and `-`. With `asFiles`, a folder stands for its files, and each file is taken once. */
export async function readStreams(
  names: readonly string[],
  { asFiles, stdin }: { asFiles: boolean; stdin?: string },
  problems: Diagnostic[],
): Promise<Stream[]> {
  const streams: Stream[] = [];
  const seen = new Set<string>();
  const add = (path: string, isFound: boolean): void => {
    if (asFiles && seen.has(physicalPath(path))) return;
    seen.add(physicalPath(path));
    const text = collecting(problems, () => readText({ path }));
    if (text !== undefined) streams.push({ path, name: showPath(path), text, isFound });
  };
  for (const name of new Set(names)) {
    const path = resolve(name);
    if (name === '-') streams.push({ path: null, name: STDIN, text: stdin ?? (await readStdin()) });
    else if (kindOf(path) !== 'folder') add(path, false);
    else if (asFiles) for (const file of await manifestsIn(path, problems)) add(file, true);
    else {
      const fix = 'name its files, or add --in-place or --check';
      problems.push(error('usage', `${showPath(path)} is a folder`, fix));
    }
  }
  return streams;
}
