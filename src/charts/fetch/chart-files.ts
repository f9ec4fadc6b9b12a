import { join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { showPath } from '../../io/paths.js';
import { kindOf, readBytes } from '../../io/read.js';
import { walk } from '../../io/walk.js';
import type { ChartFiles, ChartPart } from './chart-tree.js';
import { helmignoreOf } from './helmignore.js';

const PACKED_SUBCHART = /(?:^|\/)charts\/[^/]+\.tgz$/;

export interface StoredChart {
  /** As they are on disk. An archive is one file, named ''. */
  files: ChartFiles;
  /** Every file and folder that was read. */
  paths: string[];
}

export function readStoredChart(
  path: string,
  isOutput: (folder: string) => boolean = () => false,
): StoredChart {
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

/** Opens a packed chart, and packed subcharts at any depth. */
export async function unpack(files: ChartFiles, path: string): Promise<ChartFiles> {
  const unpacked = new Map<string, Buffer>();
  for (const [name, bytes] of files) {
    if (name !== '' && !PACKED_SUBCHART.test(name)) {
      unpacked.set(name, bytes);
      continue;
    }
    const { readArchive } = await import('../../io/archive.js');
    const entries = [...readArchive(bytes, showPath(join(path, name)))];
    const inner = new Map(
      entries.map(([entry, content]) => [entry.replace(/^(?:\.\/)?[^/]+\//, ''), content]),
    );
    inner.delete('');
    for (const [entry, content] of await unpack(inner, path))
      unpacked.set(name ? `${name}/${entry}` : entry, content);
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
