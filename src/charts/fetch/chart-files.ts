import { basename, join } from 'node:path';
import picomatch from 'picomatch';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { showPath } from '../../io/paths.js';
import { kindOf, readBytes, readTextIfPresent } from '../../io/read.js';
import { walk } from '../../io/walk.js';
import type { ChartFiles, ChartPart } from './chart-tree.js';

const PACKED_SUBCHART = /(?:^|\/)charts\/[^/]+\.tgz$/;

/**
 * The test by which helm leaves a path of a chart's folder out. Unlike in Git, no later rule takes a path back, and
 * a rule with `!` leaves out all that it does not match.
 */
function helmignoreOf(folder: string): (path: string) => boolean {
  const lines = (readTextIfPresent(join(folder, '.helmignore')) ?? '').split('\n').map((line) => line.trim());
  const rules = [...lines.filter((line) => /^[^#]/.test(line)), 'templates/.?*'].map((line) => {
    const [, negated, glob = '', onlyFolders] = /^(!?)(.*?)(\/?)$/.exec(line) ?? [];
    // To Go, brackets are the only ones that have a meaning.
    const plain = glob.replace(/^\//, '').replace(/[(){}|+@!]/g, '\\$&');
    const isMatch = plain === '' ? () => false : picomatch(plain, { dot: true });
    return (path: string): boolean =>
      Boolean(negated) !==
      (isMatch(glob.includes('/') ? path : basename(path)) &&
        (!onlyFolders || kindOf(join(folder, path)) === 'folder'));
  });
  return (path) => rules.some((leavesOut) => leavesOut(path));
}

/** A chart's files as they are on disk, where an archive is one file named '', and the paths of all that was read. */
export function readStoredChart(
  path: string,
  isOutput: (folder: string) => boolean = () => false,
): { files: ChartFiles; paths: string[] } {
  if (kindOf(path) === 'file') return { files: new Map([['', readBytes({ path })]]), paths: [path] };
  const isIgnored = helmignoreOf(path);
  const tree = walk(
    path,
    (name) => /(?:^|\/)(?:\.git|node_modules)$/.test(name) || isIgnored(name) || isOutput(join(path, name)),
  );
  return {
    files: new Map(tree.files.map((name) => [name, readBytes({ path: join(path, name) })])),
    paths: [...tree.folders, ...tree.files.map((name) => join(path, name))],
  };
}

/** The files of a packed chart, without the folder that they all lie in. `name` is for messages. */
export async function readPacked(bytes: Buffer, name: string): Promise<ChartFiles> {
  const { readArchive } = await import('../../io/archive.js');
  const entries = [...readArchive(bytes, name)];
  const files = new Map(entries.map(([entry, content]) => [entry.replace(/^(?:\.\/)?[^/]+\//, ''), content]));
  files.delete('');
  return files;
}

/** The files of a chart, packed or not. Its subcharts stay as they are stored. */
export async function filesOf(path: string): Promise<ChartFiles> {
  const { files } = readStoredChart(path);
  const packed = files.get('');
  return packed ? readPacked(packed, showPath(path)) : files;
}

/** Opens the packed subcharts of the chart at `path`, at any depth. */
export async function unpack(files: ChartFiles, path: string): Promise<ChartFiles> {
  const unpacked = new Map<string, Buffer>();
  for (const [name, bytes] of files) {
    if (PACKED_SUBCHART.test(name)) {
      const subchart = await unpack(await readPacked(bytes, showPath(join(path, name))), path);
      for (const [entry, content] of subchart) unpacked.set(`${name}/${entry}`, content);
    } else unpacked.set(name, bytes);
  }
  return unpacked;
}

/** A chart that helm can render without the network. */
export interface Chart {
  path: string;
  /** Of its content. */
  digest: string;
  /** Why it may not be the chart that is deployed. */
  doubts: Diagnostic[];
  parts(): Promise<ChartPart[]>;
}
