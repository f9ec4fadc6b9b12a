import { type Diagnostic, isError, warning } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { idleRemovals, idleRemovalWarning } from '../../fields/tolerations/removal.js';
import { editsOf, refuseSops } from '../../forms/in-place.js';
import { type KindTable, withRows } from '../../kube/kinds.js';
import { describe, type Workload } from '../../kube/workload.js';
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

/** Edits streams, one document at a time, and adds what it finds to `findings`. */
export class Injector {
  private readonly plans: WorkloadPlan[] = [];
  private readonly plan: (workload: Workload) => WorkloadPlan;
  private readonly kinds: KindTable;
  private readonly documents: Map<Stream, RawDocument[]>;

  constructor(
    private readonly settings: Settings,
    private readonly findings: Diagnostic[],
    streams: readonly Stream[],
  ) {
    this.documents = new Map(streams.map((stream) => [stream, [...splitStream(stream.text, stream.name)]]));
    const documents = [...this.documents.values()].flat();
    const { learned, findings: unreached } = findRunTimePods(documents, settings, { isHurried: true });
    findings.push(...unreached);
    this.kinds = withRows(settings.kinds, learned);
    this.plan = planner(settings.intent, findings);
  }

  editStream(stream: Stream): string {
    const edit = (document: RawDocument): string | undefined =>
      mayMakePods(document, this.kinds)
        ? collecting(this.findings, () => this.editDocument(document, stream.isFound))
        : undefined;
    return (this.documents.get(stream) ?? []).map((document) => edit(document) || document.text).join('');
  }

  private editDocument(document: RawDocument, isFound = false): string {
    const { findings } = this;
    const known = findings.length;
    const { value, duplicates } = loadDespiteDuplicates(document);
    if (!isFound && hidesKind(value)) refuseSops(document, value);
    const plans = workloadsOf(value, this.kinds, findings, startOfContent(document)).map(this.plan);
    for (const plan of plans) this.plans.push(plan);
    const edits = editsOf(changesOf(plans));
    findings.push(...judgeDuplicates(duplicates, edits));
    if (edits.length === 0) return document.text;
    refuseSops(document, value);
    return findings.slice(known).some(isError) ? document.text : editDocument(document, edits, {}, value);
  }

  /** Warnings that only the whole input can give. */
  cautions(): Diagnostic[] {
    const { intent } = this.settings;
    const workloads = this.plans.map(({ workload }) => workload);
    if (workloads.length === 0) {
      const fix = 'check it. If it has a custom resource that makes pods, add that to "kinds" in a spec';
      return [warning('nothing-selected', 'the input has no workloads', fix)];
    }
    // No error, since the workload may be in another stream, or be a hook that Helm 3 hides.
    const idle = intent.rules
      .filter(({ match }) => !workloads.some((workload) => matches(match, workload)))
      .map(({ match, at }) => {
        const message = `the rule ${printFlow(match)} matches no workload in this input`;
        return warning(
          'matches-nothing',
          message,
          `match one of: ${listed(workloads.map(describe), 30)}`,
          at,
        );
      });
    const lists = this.plans.flatMap(({ slots }) => slots.map(({ fields }) => fields.tolerations));
    const unused = idleRemovals(lists).map((each) => idleRemovalWarning(each, ' in this input'));
    const jobs = this.plans
      .filter((plan) => intent.changesJobs && isRefusedChange(plan))
      .map(({ workload }) => describe(workload));
    const message = `the API server refuses such a change to a Job or a bare Pod, so the next apply or upgrade fails where these exist: ${listed(jobs, 8)}`;
    const fix = 'delete it first, or give it a rule with "skip: true"';
    const immutable = jobs.length > 0 ? [warning('immutable-job', message, fix, intent.at)] : [];
    return [...cautions(this.plans, intent), ...immutable, ...idle, ...unused];
  }
}
