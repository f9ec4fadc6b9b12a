import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { lazy } from '../kube/memo.js';
import { type Data, getAt, type Path } from '../kube/path.js';
import { isTestHook } from '../kube/workload.js';
import { answeredWith } from '../repo/deployer.js';
import { valuesFileOf } from '../repo/job.js';
import { treeOf } from '../repo/tree.js';
import { joinStreams } from '../yaml/join.js';
import { postRender, type PostRendered } from './post-render.js';
import type { FreshTrial, ReleaseProbe } from './probe/probe.js';
import { readRender } from './probe/render.js';
import { readValuesFile, type Release, releaseOf, valuesStack } from './release.js';
import { loadValues } from './values.js';
import { stackAround, type View } from './view.js';

/** A view with the description and the values that the files on disk give it. Undefined where it is gone, or cannot be built. */
export async function asOnDisk(view: View): Promise<View | undefined> {
  const { job, release, deployer, isFinal } = view;
  const description = await view.after();
  if (!description) return undefined;
  const stacked = await stackAround(job, description, release?.chart);
  if (!stacked.ours && job.route.isValuesFile && !deployer && !isFinal) {
    const file = readValuesFile({ path: valuesFileOf(job.folder) }, treeOf(job.run, 'nothing'));
    stacked.ours = description.placeholders?.fillValues(file) ?? file;
  }
  return { ...view, description, stacked };
}

/** Tells the values paths that the output of an earlier run sets. */
export function pathsInUse(view: View): (path: Path) => Promise<boolean> {
  const { run, route, folder } = view.job;
  const written = lazy(async (): Promise<Data[]> => {
    if (route.mainFile && !run.files.kindOf(join(folder, route.mainFile))) return [];
    const onDisk = await asOnDisk(view).catch(answeredWith(undefined));
    const stacks = onDisk ? [{ ...view.stacked, ours: undefined }, onDisk.stacked] : [];
    return stacks.map((each) => loadValues(valuesStack(each)));
  });
  return async (path) => {
    const [before, after] = await written();
    return !isDeepStrictEqual(getAt(before, path), getAt(after, path));
  };
}

/** What helm is given for a view, beside the chart. */
export function writtenOf({ job, release, description, stacked }: View): Partial<Release> {
  const described = { ...description, chart: release?.chart };
  const { name, namespace, flags } = releaseOf(job.target.helm, described, job.run.spec.folder) as Release;
  return { name, namespace, flags, values: stacked.values, ours: stacked.ours, overrides: stacked.overrides };
}

/** Renders that, and applies its post-renderers. */
export async function renderOnDisk(
  onDisk: View,
  probe: ReleaseProbe,
): Promise<FreshTrial & Omit<PostRendered, 'text'> & { manifests(): Promise<string> }> {
  const { postRenderers, neverRuns } = onDisk.description;
  const { kinds, rendersAfresh } = onDisk.job.run;
  const written = writtenOf(onDisk);
  const fresh = await probe.renderWritten(written, postRenderers.length > 0, rendersAfresh);
  async function manifests(): Promise<string> {
    const flags = [...(written.flags ?? []), '--include-crds'];
    const { texts } = await probe.render({ ...written, flags }, false);
    const kept = readRender(texts[0] ?? '', kinds).filter(
      ({ workloads }) => !workloads.some((each) => neverRuns?.(each) || isTestHook(each)),
    );
    return (await postRender(onDisk, probe, [joinStreams(kept.map(({ raw }) => raw.text))], true)).text();
  }
  return { ...fresh, ...(await postRender(onDisk, probe, fresh.texts)), manifests };
}
