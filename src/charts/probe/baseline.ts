import { asDoubt, type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { ToolError, toolFailure } from '../../diagnostics/failure.js';
import { messageOf } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import { type KindRow, type KindTable, withRows } from '../../kube/kinds.js';
import { formatPath } from '../../kube/path.js';
import { identityText } from '../../kube/workload.js';
import type { Knowledge } from '../../repo/context.js';
import { findRunTimePods } from '../../repo/run-time-pods.js';
import { splitStream } from '../../yaml/stream.js';
import { templatesReaching } from '../candidates/mentions.js';
import { type ChartPart, templatesOf } from '../fetch/chart-tree.js';
import type { RenderedWorkload } from './questions.js';
import {
  type Change,
  diffRenders,
  readRender,
  type Render,
  type RenderDiff,
  workloadsInRender,
} from './render.js';
import { type Mode, unsteadyHelm } from './renderer.js';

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

/** What is kept of the plain renders. */
export interface Baseline {
  workloads: RenderedWorkload[];
  /** Present where an upgrade has pods of its own: which of its workloads those are, at the end of `workloads`. */
  upgrade?: { mode: Mode; indexes: number[] };
  findings: Diagnostic[];
  learned: KindRow[];
  chartName: string;
}

const ASKS_FOR_UPGRADE = /\bIs(?:Upgrade|Install)\b/;
const MAX_STAND_INS = 10;

function holdsOnlyData(template: string): boolean {
  const kinds = template.match(/^kind:.*/gm) ?? [];
  return kinds.length > 0 && kinds.every((line) => /\b(?:Secret|ConfigMap)\b/.test(line));
}

/** Secrets and notes ask too, about passwords, and add no pod. */
function mayAddPods(parts: readonly ChartPart[]): boolean {
  const templates = templatesOf(parts);
  const asking = templatesReaching(templates, ASKS_FOR_UPGRADE);
  return asking.some(
    (name) => !/\/_[^/]*$|NOTES\.txt$/.test(name) && !holdsOnlyData(templates.get(name) ?? ''),
  );
}

/** A chart that would look its passwords up in the cluster fails an upgrade, and says what to `--set`. */
async function renderUpgrade(
  plain: (mode: Mode) => Promise<PlainRender>,
  standIns: string[] = [],
): Promise<[Mode, PlainRender] | undefined> {
  try {
    return [{ standIns }, await plain({ standIns })];
  } catch (failure) {
    if (!(failure instanceof ToolError) || failure.diagnostics[0]?.code !== 'source-failed') throw failure;
    const more = [...new Set([...standIns, ...(failure.message.match(/(?<=--set )[\w.-]+(?==)/g) ?? [])])];
    if (more.length === standIns.length || more.length > MAX_STAND_INS) return undefined;
    return renderUpgrade(plain, more);
  }
}

/** Whether each upgrade gives a workload another name. `helm template` always renders the first revision. */
export const isNamedAnew = (
  { name, unstableName, template }: RenderedWorkload,
  parts: readonly ChartPart[],
): boolean =>
  unstableName ??
  [...templatesOf(parts)].some(([file, text]) =>
    file === template
      ? /^[^#\n]*\bname:.*\.Release\.Revision/m.test(text)
      : file.endsWith('.tpl') && /-1$/.test(name ?? '') && text.includes('.Release.Revision'),
  );

export async function baselineOf(
  plain: (mode: Mode) => Promise<PlainRender>,
  parts: readonly ChartPart[],
): Promise<Baseline> {
  const { workloads, findings, learned } = await plain('install');
  const baseline = { workloads, findings, learned, chartName: parts[0]?.source.slice(0, -1) ?? '' };
  if (!mayAddPods(parts)) return baseline;
  const [mode, render] = (await renderUpgrade(plain)) ?? [];
  if (!mode || !render) {
    const message =
      'not checked: pods that only an upgrade renders, since "helm template --is-upgrade" fails';
    const fix =
      'the chart probably wants a secret that it would look up in the cluster: give it in helm.stubs';
    return { ...baseline, findings: [...findings, asDoubt(warning('upgrade-not-checked', message, fix))] };
  }
  const installed = new Set(workloads.map(identityText));
  const later = [...render.workloads.entries()].filter(([, each]) => !installed.has(identityText(each)));
  if (later.length === 0) return baseline;
  const added = later.map(([, each]) => each);
  const indexes = later.map(([index]) => index);
  return { ...baseline, workloads: [...workloads, ...added], upgrade: { mode, indexes } };
}
