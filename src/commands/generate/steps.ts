import { join } from 'node:path';
import { type Diagnostic, error, notice } from '../../diagnostics/diagnostic.js';
import { LEDGER } from '../../io/ledger.js';
import { lineOf } from '../../repo/wiring.js';
import { about } from '../jobs.js';
import type { Search } from './attempts.js';
import type { LastRound } from './rounds.js';
import { wiringsOf } from './user-files.js';

/** Something that a person must do for a component's output to be deployed. */
export interface WiringStep {
  component: string;
  environment: string | null;
  line: string;
  /** Why `wire` did not make this edit. */
  reason?: string;
}

/** What is left to do. Unless `tellsAll`, a command to run is said only of output that is new, or that has lost its wiring. */
export async function stepsLeft(
  { run, finished, changes, theirs }: LastRound,
  search: Search,
  tellsAll: boolean,
): Promise<{ wiring: WiringStep[]; findings: Diagnostic[] }> {
  const created = new Set(
    changes.flatMap(({ file, before, after }) => (before === null && after !== null ? file : [])),
  );
  const wiring: WiringStep[] = [];
  const findings: Diagnostic[] = [];
  for (const each of finished) {
    const { folder, target } = each.job;
    const { component, environment, at } = target;
    const { obstacle } = search.at(target);
    const said = theirs
      .madeFor(target)
      .flatMap(({ needs }) =>
        needs ? notice('not-wired', 'the release now runs tolerate as its post-renderer', needs, at) : [],
      );
    const isNew = created.has(join(folder, LEDGER)) || theirs.withdrawn.includes(run.files.physical(folder));
    for (const left of await wiringsOf(each)) {
      const line = lineOf(left);
      const reason = theirs.askedBy(target).get(line)?.obstacle ?? (left.wires[0] && obstacle);
      if (tellsAll || isNew || reason)
        wiring.push({ component, environment, line, ...(reason && { reason }) });
      if (reason) said.push(error('not-wired', `not wired in: ${reason}`, line, at));
    }
    findings.push(...about(target, said));
  }
  return { wiring, findings };
}
