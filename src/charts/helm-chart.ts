import { join } from 'node:path';
import { warning } from '../diagnostics/diagnostic.js';
import { emitComponent } from '../forms/component.js';
import { readLedger } from '../io/ledger.js';
import { findTool } from '../io/process.js';
import { kindOf } from '../io/read.js';
import type { Data } from '../kube/path.js';
import { isInList } from '../kube/values.js';
import { checkVia } from '../prove/built.js';
import type { Job, Planned } from '../repo/job.js';
import { helmPostRendering, installCommand } from '../sources/helm/commands.js';
import { effectiveValues } from './fetch/chart-tree.js';
import { readParts } from './fetch/chart.js';
import type { ValuesHome } from './helm-values.js';
import { planRelease, type PostRendering } from './planning.js';
import { checkRelease } from './release-check.js';
import type { Release } from './release.js';

/**
 * Declared paths need no helm, and a local chart still has defaults to keep. Output that was found by
 * probing is never replaced in this way, since it would lose the paths that were found.
 */
export async function defaultsWithoutHelm(
  { target, folder, findings }: Job,
  { chart }: Release,
): Promise<Data | undefined> {
  const mayDoWithout =
    target.helm.paths?.some(({ as }) => !as) && target.rules.length === 0 && target.emit === 'values';
  if (
    !mayDoWithout ||
    !('path' in chart) ||
    !kindOf(chart.path) ||
    findTool('helm') ||
    readLedger(folder)?.probed
  )
    return undefined;
  const message = 'not checked: helm was not found, so only helm.paths are set, and no pod can be seen';
  findings.push(warning('not-checked', message, 'install helm to reach every pod and prove it', target.at));
  return effectiveValues(await readParts(chart.path), {});
}

/** A release whose values go to a file, and whose patches go to post-render/. */
export async function probed(
  job: Job,
  release: Release,
  home: ValuesHome,
  postRendering = (major: number): PostRendering => helmPostRendering(job, release, major),
): Promise<Planned> {
  const planned = await planRelease(job, release, {
    postRendering: ({ helm }) => postRendering(helm.major),
    editsList: home.editsList,
  });
  return {
    plans: planned.plans,
    blind: planned.blind,
    async emit(layout) {
      const { assignments, patches, findings } = await planned.output();
      job.findings.push(...findings);
      const allValues = assignments.some(({ path }) => isInList(path)) ? await planned.probe.values() : {};
      const { files = [], edits } = home.emit(assignments, allValues, layout);
      const all = new Map([
        ...files,
        ...(patches.length > 0 ? emitComponent(layout, patches, 'post-render/') : []),
      ]);
      return {
        ...(all.size > 0 && { files: all }),
        edits,
        wiring: installCommand(job, release),
        probed: true,
      };
    },
    async verify() {
      const folder = join(job.folder, 'post-render');
      const postRender = job.target.helm.postRender && kindOf(folder) ? { folder } : undefined;
      const comparisons = await checkRelease(job, planned, { ...home.written(), postRender });
      return checkVia(job, comparisons);
    },
  };
}
