import { join } from 'node:path';
import { shellLine } from '../diagnostics/format.js';
import type { Files } from '../io/files.js';
import { physicalPath, showPath, wayFrom } from '../io/paths.js';
import { formatPath, type Path } from '../kube/path.js';
import { describe } from '../kube/workload.js';
import { printFlow } from '../yaml/print.js';
import { kustomizationIn } from './kustomization.js';
import type { Resource } from './objects.js';

/** One entry that a file of the user's needs. */
export interface Wire {
  /** A physical path. */
  file: string;
  /** Which of the file's documents, as `splitStream` counts them. Default: the first that is not empty. */
  index?: number;
  /** Where in that document it goes, if not at the top, and what messages call that. */
  holder?: { path: Path; name: string };
  /** From the holder to the list that gains `entry` as its last item. */
  path: Path;
  entry: unknown;
  /** `entry` becomes the value at `path`, in place of any that is there. */
  replaces?: true;
  /** A list that the holder has from a YAML anchor may be copied into it. */
  mayCopy?: true;
}

/** What it takes for some output to be deployed. Both the printed line and the edit are made from this. */
export interface Wiring {
  /** The folder of that output. */
  folder: string;
  /** All are made, or none. */
  wires: Wire[];
  /** What only a person can do, such as a command to run. */
  byHand?: string;
  /** Why tolerate must not make the edit. */
  obstacle?: string;
  /** What the deploy needs beside the edit. */
  needs?: string;
  /** It applies to one environment, in a list that others share. */
  isForOne?: boolean;
  /** It repeats something of the user's, which may change, so each run makes it anew. */
  isRemade?: true;
}

/** The output that is to be wired in. A job is one. */
interface Output {
  folder: string;
  run: { files: Files };
}

export const byHand = ({ folder }: Output, step: string, obstacle?: string): Wiring => ({
  folder,
  wires: [],
  byHand: step,
  obstacle,
});

export const applyByHand = (job: Output): Wiring =>
  byHand(job, shellLine(['kubectl', 'apply', '-k', showPath(job.folder)]));

export const kustomizationFileOf = (folder: string, files: Files): string =>
  physicalPath(kustomizationIn(folder, files) ?? join(folder, 'kustomization.yaml'));

/** Lists a job's folder in a kustomization. */
export const listedIn = (
  { folder, run }: Output,
  lister: string,
  key: 'resources' | 'components' | 'transformers',
): Wiring => ({
  folder,
  wires: [{ file: kustomizationFileOf(lister, run.files), path: [key], entry: wayFrom(lister, folder) }],
});

/** Adds to an object, in the file where it is written. */
export function intoObject(
  job: Output,
  resource: Resource,
  wire: Pick<Wire, 'path' | 'entry' | 'replaces'>,
): Wiring {
  const { origin } = resource;
  const name = describe(resource);
  if (!origin) return byHand(job, stepOf(wire, name), `no file of the repository holds ${name} as it is`);
  const place = { file: origin.path, index: origin.index, holder: { path: origin.within, name } };
  return { folder: job.folder, wires: [{ ...place, ...wire }] };
}

function stepOf({ path, entry, replaces, holder }: Omit<Wire, 'file'>, place: string): string {
  const verb = replaces ? 'set in' : holder ? 'add last to' : 'add to';
  return `${verb} ${place}: ${formatPath(path)}: ${printFlow(replaces ? entry : [entry])}`;
}

/** The line that tells a person what to do. */
export const lineOf = ({ wires, byHand: step, needs }: Wiring): string =>
  [
    ...wires.map((wire) =>
      stepOf(wire, (wire.holder ? `${wire.holder.name} in ` : '') + showPath(wire.file)),
    ),
    ...[step ?? [], needs ?? []].flat(),
  ].join(', and ');

export const distinctWirings = (wirings: readonly Wiring[]): Wiring[] => [
  ...new Map(wirings.map((wiring) => [lineOf(wiring), wiring])).values(),
];

/** Undefined where there is nothing to do. */
export const linesOf = (wirings: readonly Wiring[]): string | undefined =>
  distinctWirings(wirings).map(lineOf).join('\n') || undefined;
