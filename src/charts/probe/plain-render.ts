import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { toolFailure } from '../../diagnostics/failure.js';
import { messageOf } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import { type KindRow, type KindTable, withRows } from '../../kube/kinds.js';
import { formatPath } from '../../kube/path.js';
import type { Knowledge } from '../../repo/context.js';
import { findRunTimePods } from '../../repo/run-time-pods.js';
import { splitStream } from '../../yaml/stream.js';
import type { ChartPart } from '../fetch/chart-tree.js';
import type { RenderedWorkload } from './questions.js';
import { type Change, diffRenders, type RenderDiff } from './render-diff.js';
import { readRender, type Render, workloadsInRender } from './render.js';
import { unsteadyHelm } from './renderer.js';

const MAX_SAMPLES = 3;

const placeOf = ({ index, path }: Change): string => `${index} ${formatPath(path)}`;

/** A release as the user has it, on install or on upgrade, and the yardstick for other renders of it. */
export class PlainRender {
  readonly findings: Diagnostic[];
  readonly learned: KindRow[];
  readonly workloads: RenderedWorkload[];
  private readonly kinds: KindTable;
  private readonly documents: Render;
  private readonly samples: Promise<RenderDiff>[] = [];

  constructor(
    first: Finished,
    private readonly render: () => Promise<Finished>,
    knowledge: Knowledge,
    parts: readonly ChartPart[],
    namespace: string,
  ) {
    if (!first.ok) {
      const fix =
        'make "helm template" work with the same values. Give placeholders for secrets in helm.stubs, and set helm.kubeVersion, apiVersions or release if the chart needs them';
      throw toolFailure('source-failed', `the chart does not render as given:\n${messageOf(first)}`, fix);
    }
    const installed = [first.stdout, ...parts.flatMap(({ crds }) => crds)];
    const documents = installed.flatMap((each) => [...splitStream(String(each), 'helm template')]);
    const { learned, findings } = findRunTimePods(documents, knowledge, { namespace });
    this.learned = learned;
    this.findings = findings.map((finding) => ({ ...finding, at: undefined }));
    this.kinds = withRows(knowledge.kinds, learned);
    this.documents = readRender(first.stdout, this.kinds, this.findings);
    this.workloads = workloadsInRender(this.documents);
  }

  /** Renders it once more, to see more of what is random in it. False once that has been done often enough. */
  sampleAgain(): boolean {
    if (this.samples.length === MAX_SAMPLES) return false;
    const sample = this.render().then((result) => {
      if (!result.ok) throw unsteadyHelm(result);
      return diffRenders(this.documents, readRender(result.stdout, this.kinds));
    });
    // A failure is for the comparison that awaits it, and there may be none.
    sample.catch(() => undefined);
    this.samples.push(sample);
    return true;
  }

  /** With `exact`, or where a name differs, what also differs between plain renders is left out. */
  async compare(text: string, exact: boolean): Promise<RenderDiff> {
    const diff = diffRenders(this.documents, readRender(text, this.kinds));
    const before = this.workloads;
    const isRenamed = (workload: RenderedWorkload | null | undefined, index: number): boolean =>
      Boolean(workload) && workload?.name !== before[index]?.name;
    if (!(exact && diff.changes.length > 0) && !diff.workloads.some(isRenamed)) return diff;

    if (this.samples.length === 0) this.sampleAgain();
    const samples = await Promise.all(this.samples);
    const random = new Set(samples.flatMap(({ changes }) => changes.map(placeOf)));
    const workloads = diff.workloads.map((workload, index): RenderedWorkload | null => {
      const twins = samples.map((sample) => sample.workloads[index]);
      if (!workload || !twins.some((twin) => isRenamed(twin, index))) return workload;
      const names = [workload, before[index], ...twins].map((each) => each?.name ?? '');
      return { ...workload, name: stablePart(names), unstableName: true };
    });
    return { workloads, changes: diff.changes.filter((change) => !random.has(placeOf(change))) };
  }
}

/** The words that some names start with, and a `*`. */
function stablePart(names: string[]): string {
  const [first = [], ...others] = names.map((name) => name.split('-'));
  const differs = first.findIndex((word, index) => others.some((other) => other[index] !== word));
  return [...first.slice(0, differs), '*'].join('-');
}
