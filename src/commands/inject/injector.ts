import { type Diagnostic, isError, warning } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { idleRemovals, idleRemovalWarning } from '../../fields/tolerations/removal.js';
import { editsOf, refuseSops } from '../../forms/in-place.js';
import { withRows } from '../../kube/kinds.js';
import { describe } from '../../kube/workload.js';
import { cautions } from '../../plan/cautions.js';
import { changesOf } from '../../plan/changes.js';
import { matches } from '../../plan/match.js';
import type { WorkloadPlan } from '../../plan/model.js';
import { isRefusedChange, planner } from '../../plan/plan.js';
import { hidesKind, mayMakePods, workloadsOf } from '../../repo/documents.js';
import { judgeDuplicates, loadDespiteDuplicates } from '../../repo/duplicate-keys.js';
import { findRunTimePods } from '../../repo/run-time-pods.js';
import { editDocument } from '../../yaml/edit/index.js';
import { printFlow } from '../../yaml/print.js';
import { type RawDocument, splitStream, startOfContent } from '../../yaml/stream.js';
import type { Settings } from './settings.js';
import type { Stream } from './streams.js';

/** Edits streams, one document at a time. Returns the text of each, and the plans of all their workloads. */
export function editStreams(
  streams: readonly Stream[],
  settings: Settings,
  findings: Diagnostic[],
): { texts: string[]; plans: WorkloadPlan[] } {
  const documents = streams.map(({ text, name }) => [...splitStream(text, name)]);
  const { learned, findings: unreached } = findRunTimePods(documents.flat(), settings, { isHurried: true });
  findings.push(...unreached);
  const kinds = withRows(settings.kinds, learned);
  const plan = planner(settings.intent, findings);
  const plans: WorkloadPlan[] = [];

  function edited(document: RawDocument, isFound = false): string {
    if (!mayMakePods(document, kinds)) return document.text;
    const known = findings.length;
    const { value, duplicates } = loadDespiteDuplicates(document);
    if (!isFound && hidesKind(value)) refuseSops(document, value);
    const own = workloadsOf(value, kinds, findings, startOfContent(document)).map(plan);
    for (const each of own) plans.push(each);
    const edits = editsOf(changesOf(own));
    findings.push(...judgeDuplicates(duplicates, edits));
    if (edits.length === 0) return document.text;
    refuseSops(document, value);
    return findings.slice(known).some(isError) ? document.text : editDocument(document, edits, {}, value);
  }

  const texts = documents.map((own, index) =>
    own
      .map((each) => collecting(findings, () => edited(each, streams[index]?.isFound)) || each.text)
      .join(''),
  );
  return { texts, plans };
}

/** Warnings that only the whole input can give. */
export function cautionsOfInput(plans: WorkloadPlan[], { intent }: Settings): Diagnostic[] {
  const workloads = plans.map(({ workload }) => workload);
  if (workloads.length === 0) {
    const fix = 'check it. If it has a custom resource that makes pods, add that to "kinds" in a spec';
    return [warning('nothing-selected', 'the input has no workloads', fix)];
  }
  // No error, since the workload may be in another stream, or be a hook that Helm 3 hides.
  const idle = intent.rules
    .filter(({ match }) => !workloads.some((workload) => matches(match, workload)))
    .map(({ match, at }) => {
      const message = `the rule ${printFlow(match)} matches no workload in this input`;
      return warning('matches-nothing', message, `match one of: ${listed(workloads.map(describe), 30)}`, at);
    });
  const lists = plans.flatMap(({ slots }) => slots.map(({ fields }) => fields.tolerations));
  const unused = idleRemovals(lists).map((each) => idleRemovalWarning(each, ' in this input'));
  const jobs = plans
    .filter((plan) => intent.changesJobs && isRefusedChange(plan))
    .map(({ workload }) => describe(workload));
  const message = `the API server refuses such a change to a Job or a bare Pod, so the next apply or upgrade fails where these exist: ${listed(jobs, 8)}`;
  const fix = 'delete it first, or give it a rule with "skip: true"';
  const immutable = jobs.length > 0 ? [warning('immutable-job', message, fix, intent.at)] : [];
  return [...cautions(plans, intent), ...immutable, ...idle, ...unused];
}
