import { isAbsolute } from 'node:path';
import type { Position } from '../../diagnostics/diagnostic.js';
import type { Deployer } from '../../repo/deployer.js';
import type { Declaration, Resource } from '../../repo/objects.js';
import { REASONS, type Reason } from '../../repo/scan/candidate.js';

/** One thing that reaches a cluster: a workload, a release, or something that could not be read. */
export interface Item extends Declaration {
  /** Physical. For an object that is in no file, the path of what makes it. */
  path: string;
  at?: Position;
  deployer?: Deployer;
  /** As it is built. */
  workload?: Resource;
  release?: Declaration;
  /** The chart's physical folder, or the name of one from elsewhere. */
  chart?: string;
  /** Set where its object installs more than this. `allValues` are the files that any of its charts is given. */
  oneOfMany?: { releaseName?: string; allValues: ReadonlySet<string> };
  /** The values files of this repository that the chart is given. */
  values?: string[];
  unread?: { cause: string; fix: string };
}

export const unreadFor = (reason: Reason): Item['unread'] => ({
  cause: `it is ${REASONS[reason][0]}`,
  fix: REASONS[reason][1],
});

export const chartFolderOf = ({ chart }: Item): string | undefined =>
  chart && isAbsolute(chart) ? chart : undefined;
