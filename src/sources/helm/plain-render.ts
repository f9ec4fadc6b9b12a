import { error, notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { ToolError } from '../../diagnostics/failure.js';
import { messageOf } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import type { RenderedWorkload } from '../../kube/chart-probe.js';
import type { KindTable } from '../../kube/kinds.js';
import { formatPath } from '../../kube/path.js';
import { identityText } from '../../kube/workload.js';
import { diffRenders, type Change, type RenderDiff } from './render-diff.js';
import { readRender, type Render } from './render.js';

const placeOf = ({ index, path }: Change): string => `${index} ${formatPath(path)}`;

/** A release as the user has it, on install or on upgrade, and the yardstick for other renders of it. */
export class PlainRender {
  readonly findings: Diagnostic[] = [];
  readonly documents: Render;
  private again?: Promise<RenderDiff>;

  private constructor(
    text: string,
    private readonly kinds: KindTable,
    private readonly render: () => Promise<Finished>,
  ) {
    this.documents = readRender(text, kinds, this.findings);
  }

  static async of(render: () => Promise<Finished>, kinds: KindTable): Promise<PlainRender> {
    const result = await render();
    if (result.ok) return new PlainRender(result.stdout, kinds, render);
    const fix =
      'make "helm template" work with the same values. helm.stubs stands in for secrets; helm.kubeVersion, apiVersions and release set what the chart sees';
    throw new ToolError(
      error('helm-failed', `the chart does not render as given:\n${messageOf(result)}`, fix),
    );
  }

  get workloads(): RenderedWorkload[] {
    return this.documents.flatMap(({ workloads }) => workloads);
  }

  /** With `exact`, or where a name differs, what also differs between two plain renders is left out. */
  async compare(text: string, exact: boolean): Promise<RenderDiff> {
    const diff = diffRenders(this.documents, readRender(text, this.kinds));
    const before = this.workloads;
    const isRenamed = (workload: RenderedWorkload | null | undefined, index: number): boolean =>
      Boolean(workload) && workload?.name !== before[index]?.name;
    if (!(exact && diff.changes.length > 0) && !diff.workloads.some(isRenamed)) return diff;

    this.again ??= this.render().then(({ stdout }) =>
      diffRenders(this.documents, readRender(stdout, this.kinds)),
    );
    const again = await this.again;
    const random = new Set(again.changes.map(placeOf));
    const workloads = diff.workloads.map((workload, index): RenderedWorkload | null =>
      workload && isRenamed(again.workloads[index], index)
        ? {
            ...workload,
            name: stablePart(
              workload.name ?? '',
              again.workloads[index]?.name ?? '',
              before[index]?.name ?? '',
            ),
            unstableName: true,
          }
        : workload,
    );
    return { workloads, changes: diff.changes.filter((change) => !random.has(placeOf(change))) };
  }
}

/** The words that some names start with, and a `*`. */
function stablePart(...names: string[]): string {
  const [first = [], ...others] = names.map((name) => name.split('-'));
  const differs = first.findIndex((word, index) => others.some((other) => other[index] !== word));
  return [...first.slice(0, differs), '*'].join('-');
}

/** What is kept of the plain renders. */
export interface Baseline {
  workloads: RenderedWorkload[];
  /** Which workloads of the upgrade render are the upgrade-only ones at the end of `workloads`. */
  upgradeOnly: number[];
  findings: Diagnostic[];
  chartName: string;
}

export async function baselineOf(
  plain: (upgrade: boolean) => Promise<PlainRender>,
  asksForUpgrade: boolean,
  chartName: string,
): Promise<Baseline> {
  const { workloads, findings } = await plain(false);
  const baseline = { workloads, upgradeOnly: [], findings, chartName };
  if (!asksForUpgrade) return baseline;
  try {
    const installed = new Set(workloads.map(identityText));
    const later = [...(await plain(true)).workloads.entries()].filter(
      ([, each]) => !installed.has(identityText(each)),
    );
    const added = later.map(([, each]): RenderedWorkload => ({ ...each, upgradeOnly: true }));
    return { ...baseline, workloads: [...workloads, ...added], upgradeOnly: later.map(([index]) => index) };
  } catch (failure) {
    if (!(failure instanceof ToolError) || failure.diagnostics[0]?.code !== 'helm-failed') throw failure;
    const message =
      'not checked: pods that only an upgrade renders, since "helm template --is-upgrade" fails';
    const fix =
      'the chart probably wants a secret that it would look up in the cluster: give it in helm.stubs';
    return { ...baseline, findings: [...findings, notice('upgrade-not-checked', message, fix)] };
  }
}
