import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { allOrFail, collecting, ToolError, toolFailure } from '../diagnostics/failure.js';
import { physicalPath } from '../io/paths.js';
import { lazy } from '../kube/memo.js';
import { isTestHook } from '../kube/workload.js';
import { hasMainFile, inputsAround, type Snapshot } from '../place/snapshot.js';
import { REGENERATE } from '../prove/rendering.js';
import type { Context } from '../repo/context.js';
import { answeredWith, isOrphan } from '../repo/deployer.js';
import { readStoredChart } from './fetch/chart-files.js';
import { digestOf, openChart } from './fetch/chart.js';
import { asOnDisk, renderOnDisk, writtenOf } from './on-disk.js';
import { openProbe } from './probe/probe.js';
import { readRender, workloadsInRender } from './probe/render.js';
import { type ChartReference, valuesStack } from './release.js';
import type { Instance, ReleaseSource } from './source.js';
import { openView, type View } from './view.js';

/** What tells a chart from any other. One that needs a download is told by its address. */
async function inputsOfChart(chart: ChartReference, context: Context): Promise<unknown> {
  const opened = (): Promise<string> =>
    openChart(chart, context).then(({ digest }) => digest, answeredWith(''));
  const mayBeMirrored = context.mirrors.some(({ folder }) => folder);
  if (!('path' in chart)) return [chart, mayBeMirrored && (await opened())];
  const { path } = chart;
  const stored = context.once(['stored chart', path], () =>
    collecting([], () => digestOf(readStoredChart(path).files)),
  );
  const head = ['Chart.yaml', 'requirements.yaml'].map((name) => context.files.peek(join(path, name))).join();
  const hasLocalParts = chart.revision || head.includes(mayBeMirrored ? 'dependencies' : 'file://');
  return [stored, context.files.changesIn(physicalPath(path)), hasLocalParts && (await opened())];
}

/** What a release is made of, beside its chart. */
const inputsOfView = ({ job, description, stacked }: View): unknown => [
  description.madeFrom,
  valuesStack(stacked).map(({ text }) => text),
  description.postRenderers.map((each) =>
    typeof each === 'string' ? job.run.files.peek(join(each, 'kustomization.yaml')) : each,
  ),
];

async function snapshotRelease(instance: Instance, source: ReleaseSource): Promise<Snapshot[]> {
  const view = await openView(instance, source);
  const { job, deployer, release, beyondHelm = [] } = view;
  const { run } = job;
  const fail = (message: string): ToolError =>
    toolFailure('build-failed', message, REGENERATE, job.target.at);
  const onDisk = deployer || hasMainFile(job) ? await asOnDisk(view) : view;
  if (!onDisk) throw fail(`the release ${view.description.name} cannot be built`);
  if (!release) return [];
  const { description } = onDisk;
  const written = writtenOf(onDisk);
  const rendered = lazy(async () => {
    const byOwnTool = beyondHelm.length > 0 ? await view.template?.(release, true) : undefined;
    if (typeof byOwnTool === 'object') throw new ToolError(byOwnTool);
    if (byOwnTool !== undefined)
      return {
        workloads: workloadsInRender(readRender(byOwnTool, run.kinds)),
        manifests: async () => byOwnTool,
      };
    const probe = await openProbe(release, run);
    const { trial, message, failure, became, manifests } = await renderOnDisk(onDisk, probe);
    if (!trial.ok || failure !== undefined)
      throw fail(`the release ${written.name} does not render:\n${message ?? failure}`);
    return { workloads: trial.workloads.flatMap((each) => (each && became(each)) ?? []), manifests };
  });
  const inputs = [
    { ...release, chart: await inputsOfChart(release.chart, run), values: null, overrides: null },
    [onDisk, view].map(inputsOfView),
    inputsAround(deployer, [...description.findings, ...source.unread]),
    // The files that such fields name are not known.
    beyondHelm.length > 0 && randomUUID(),
  ];
  return [
    {
      deployer,
      namespace: written.namespace,
      replaces: description.replaces,
      inputs,
      workloads: async () =>
        (await rendered()).workloads.filter((each) => !description.neverRuns?.(each) && !isTestHook(each)),
      manifests: async () => (await rendered()).manifests(),
    },
  ];
}

/** A release as each deployer has it, or with none as its source has it. */
export async function snapshotReleases(source: ReleaseSource): Promise<Snapshot[]> {
  const deployed = source.deployed.filter(({ deployer, isJudged }) => isJudged && !isOrphan(deployer));
  const instances = deployed.length > 0 ? deployed : source.own;
  return (await allOrFail(instances.map((each) => snapshotRelease(each, source)))).flat();
}
