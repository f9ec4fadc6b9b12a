import { asDoubt, type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { ToolError } from '../../diagnostics/failure.js';
import type { KindRow } from '../../kube/kinds.js';
import { identityText } from '../../kube/workload.js';
import { templatesReaching } from '../candidates/mentions.js';
import { type ChartPart, templatesOf } from '../fetch/chart-tree.js';
import type { PlainRender } from './plain-render.js';
import type { RenderedWorkload } from './questions.js';
import type { Mode } from './renderer.js';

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
    return more.length > standIns.length && more.length <= MAX_STAND_INS
      ? renderUpgrade(plain, more)
      : undefined;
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
  const added = later.map(([, each]): RenderedWorkload => ({ ...each, upgradeOnly: true }));
  const indexes = later.map(([index]) => index);
  return { ...baseline, workloads: [...workloads, ...added], upgrade: { mode, indexes } };
}
