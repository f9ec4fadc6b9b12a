import {
  type Diagnostic,
  distinct,
  error,
  isError,
  keyOfDiagnostic,
  startOf,
} from '../../diagnostics/diagnostic.js';
import { showPath } from '../../io/paths.js';
import { detailOf } from '../../prove/rendering.js';
import { unread } from '../../repo/field-table.js';
import type { VerifiedWorkload, VerifyReport } from '../../reports/model.js';
import { about, type Failed, isDoubtful } from '../jobs.js';
import { reported } from '../reported.js';
import type { Run } from '../run.js';
import { type Cause, causeOf, type Row } from './rows.js';

// Rows and findings, less what the spec accepts, as the one answer of `generate` and `verify`.

/** Of all that a pod is known to lack, only what nothing can reach may be accepted. */
const isAcceptable = ({ code }: Diagnostic, isDoubt: boolean): boolean => isDoubt || code === 'unreached';

const findingsIn = ({ target, faults, doubts }: Row): Diagnostic[] =>
  [...faults, ...doubts].flatMap(({ finding }) => about(target, [finding]));

function settle({ accepted }: Run, row: Row): { workload: VerifiedWorkload; errors: Diagnostic[] } {
  const { target, workload, skipped, standing = 'ok', notes = [] } = row;
  const open = (causes: readonly Cause[], isDoubt: boolean): Cause[] =>
    causes.flatMap(({ finding, details }) => {
      if (!isAcceptable(finding, isDoubt)) return { finding, details };
      if (accepted.fit(finding, row)) return [];
      return { finding: { ...finding, severity: 'error', accept: accepted.entryFor(finding, row) }, details };
    });
  const [faults, doubts] = [open(row.faults, false), open(row.doubts, true)];
  const ranks: [VerifiedWorkload['status'], Cause[]][] = [
    ['failed', faults],
    ['not checked', doubts],
    ['accepted', [...row.faults, ...row.doubts]],
  ];
  const [status, causes] = ranks.find(([, some]) => some.length > 0) ?? [standing];
  return {
    workload: {
      ...reported(target, workload),
      clusters: row.clusters?.length ? row.clusters : (target.selected?.clusters ?? []),
      status,
      details: causes ? [...new Set(causes.flatMap(({ details }) => details))] : notes,
      ...(skipped && { skipped }),
    },
    errors: findingsIn({ target, faults, doubts }),
  };
}

function nothingChecked(run: Run): Diagnostic[] {
  const fix = 'check the sources of the components, and --env and --component';
  const finding = error('nothing-selected', 'no workload was found, so nothing is proved', fix);
  return run.accepted.fit(finding, {}) ? [] : [{ ...finding, accept: { code: finding.code } }];
}

/** `findings` are all that the run has made, and `stopped` the targets that it could not work on. */
export function verdictOf(
  run: Run,
  judged: readonly Row[],
  findings: readonly Diagnostic[],
  stopped: readonly Failed[],
): VerifyReport {
  const failures = stopped.filter((each) => !isDoubtful(each));
  const doubted = stopped.filter(isDoubtful).flatMap(({ target, failure }): Row[] => {
    const doubts = failure.diagnostics.map((each) => causeOf({ ...each, code: 'not-checked' }));
    // To accept the fault of one file is not to accept that those beside it get nothing.
    const files = target.source.paths.length > 1 ? target.source.paths.map(({ path }) => showPath(path)) : [];
    const others = files.filter((file) => doubts.every(({ finding }) => finding.at?.file !== file));
    const cause = 'this file is left as it is, since it shares its output with one that has an error';
    const fix = 'mend that error, or list that file under "ignore"';
    const rows = [doubts, ...others.map((file) => [causeOf(unread(cause, fix, startOf(file)))])];
    return rows.map((own) => ({ target, faults: [], doubts: own }));
  });
  const rows = [...judged, ...doubted];
  const keyOf = (finding: Diagnostic): string => keyOfDiagnostic({ ...finding, at: undefined });
  const inRows = new Set(rows.flatMap(findingsIn).map(keyOf));
  const settled = rows.map((row) => settle(run, row));
  const unjudged = failures.map(({ target, failure }): VerifiedWorkload => ({
    ...reported(target),
    clusters: target.selected?.clusters ?? [],
    status: 'not checked',
    details: failure.diagnostics.slice(0, 3).map(detailOf),
  }));
  const workloads = [...settled.map(({ workload }) => workload), ...unjudged];
  const isEmpty = workloads.length === 0 && run.spec.targets.length > 0;
  const all = distinct([
    // The rows tell for which pods a placeholder of the spec is filled.
    ...findings.filter((each) => !inRows.has(keyOf(each)) && (each.code !== 'placeholder' || isError(each))),
    ...settled.flatMap(({ errors }) => errors),
    ...failures.flatMap(({ failure }) => failure.diagnostics),
    ...(isEmpty ? nothingChecked(run) : []),
  ]);
  const failed = failures.map(({ target: { component, environment }, failure: { exitCode } }) => ({
    component,
    environment,
    exitCode,
  }));
  return { ok: !all.some(isError), workloads, failed, findings: all };
}

/** The warnings for entries of `accept` that fit nothing, where the run has seen all that they could fit. */
export const idleAcceptances = (run: Run, { failed }: VerifyReport): Diagnostic[] =>
  failed.length === 0 && run.isWhole ? run.accepted.idle() : [];
