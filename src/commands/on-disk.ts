import { join } from 'node:path';
import { type Diagnostic, error } from '../diagnostics/diagnostic.js';
import { FOR_DEPLOYER } from '../forms/form.js';
import type { Layout } from '../forms/layout.js';
import { showPath } from '../io/paths.js';
import { notFound } from '../io/read.js';
import type { Planned } from '../place/delivery.js';
import { emitOutput } from '../place/pipeline.js';
import { REGENERATE } from '../prove/rendering.js';
import type { Job } from '../repo/job.js';
import { haveSameData } from '../yaml/same-data.js';
import { splitStream } from '../yaml/stream.js';

/** The files of a job's output that are not what the spec gives. */
export async function staleFiles(planned: Planned, job: Job, layout: Layout): Promise<string[]> {
  const { run, folder } = job;
  const { files = [], edits = [] } = await emitOutput(job, planned, layout);
  const documentOnDisk = (path: string, index: number): string =>
    [...splitStream(run.files.peek(path) ?? '', path)][index]?.text ?? '';
  return [
    ...[...files]
      .filter(([name, text]) => !haveSameData(run.files.peek(join(folder, name)) ?? '', text))
      .map(([name]) => join(folder, name)),
    ...edits
      .filter(({ path, index, text }) => !haveSameData(documentOnDisk(path, index), text))
      .map(({ path }) => path),
  ];
}

/** The error for a job whose output has never been written, or the kustomization that is to deploy it. */
export function missingOutput({ run, target, route, folder }: Job): Diagnostic | undefined {
  if (target.via && !run.files.kindOf(target.via.path)) return notFound(target.via);
  const { mainFile } = route;
  if (!mainFile || [mainFile, FOR_DEPLOYER].some((name) => run.files.kindOf(join(folder, name))))
    return undefined;
  return error('stale', `${showPath(join(folder, mainFile))} does not exist`, REGENERATE, target.at);
}
