import { join } from 'node:path';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { allOrFail, throwOnErrors } from '../../diagnostics/failure.js';
import { formatPosition } from '../../diagnostics/format.js';
import { editInPlace, editsOf } from '../../forms/in-place.js';
import { isWithin, physicalPath, showPath } from '../../io/paths.js';
import type { Finished } from '../../io/process.js';
import type { Data } from '../../kube/path.js';
import { describe, identityText, type Workload } from '../../kube/workload.js';
import type { ReadSource } from '../../place/delivery.js';
import { type Objects, objectSource } from '../../place/objects.js';
import { changesOf } from '../../plan/changes.js';
import { noteFailure } from '../../prove/rendering.js';
import { buildWithComponents } from '../../repo/build.js';
import { mayMakePods, workloadsOfBuild } from '../../repo/documents.js';
import type { Job } from '../../repo/job.js';
import { parseKustomization } from '../../repo/kustomization.js';
import { loadManifests, type ManifestFile } from '../../repo/manifests.js';
import { asWritten } from '../../repo/objects.js';
import { treeOf } from '../../repo/tree.js';
import { forKustomize } from '../../routes/overlay.js';
import { withdraw } from '../../yaml/edit/index.js';
import { joinStreams } from '../../yaml/join.js';
import { type RawDocument, splitStream } from '../../yaml/stream.js';

/** Kustomize needs each object to stand alone or in a List, with a name of its own. */
function checkNames(workloads: readonly Workload[]): void {
  const seen = new Map<string, Workload>();
  const problems = workloads.flatMap((workload): Diagnostic[] => {
    const key = identityText({ ...workload, namespace: workload.namespace ?? 'default' });
    const twin = seen.get(key);
    seen.set(key, workload);
    if (typeof workload.within[0] === 'number') {
      const fix = 'make it the "items" of an object with "apiVersion: v1" and "kind: List"';
      return [error('wrong-source', 'Kustomize cannot read a bare list of objects', fix, workload.at)];
    }
    if (workload.name === null) {
      const fix = 'give it one, or use "emit: in-place" or "tolerate inject"';
      const message = `this ${workload.kind} has no metadata.name, so no patch can target it`;
      return [error('missing-key', message, fix, workload.at)];
    }
    if (!twin?.at) return [];
    const message = `${describe(workload)} is also at ${formatPosition(twin.at)}, and Kustomize takes each object once`;
    return [error('wrong-source', message, 'remove one, or make a component of each', workload.at)];
  });
  throwOnErrors(problems);
}

/** Kustomize takes time by the square of its objects, and no patch of ours looks at two, so many are built in batches. */
const BATCH = 100;

async function withOutput(
  job: Job,
  files: readonly ManifestFile[],
): ReturnType<Required<Objects>['withOutput']> {
  const { run, target, route, folder } = job;
  if (route.editsSource) {
    const { files: edited, workloads } = loadManifests(target.source.paths, run);
    return { workloads, manifests: async () => joinStreams(edited.map(({ text }) => text)) };
  }
  const matters = (raw: RawDocument): boolean => run.followsAll || mayMakePods(raw, run.kinds);
  const documents = files.flatMap((file) =>
    file.documents.flatMap(({ raw, workloads }) => (run.followsAll || workloads[0] ? raw : [])),
  );
  const key = route.listKey;
  const buildAll = (some: readonly RawDocument[], patches: string | Data): Promise<Finished>[] =>
    Array.from({ length: Math.ceil(some.length / BATCH) || 1 }, (_, index) => {
      const batch = some.slice(index * BATCH, (index + 1) * BATCH).map(({ text }) => forKustomize(text));
      // The judge and the count of restarts ask for the same builds.
      return run.once(['batch', batch, patches, key], () =>
        buildWithComponents(run, batch.join('\n---\n'), [patches], key),
      );
    });
  function buildOverlay(): Promise<Finished>[] {
    if (documents.length <= 5 * BATCH) return [buildWithComponents(run, '', [folder], 'bases')];
    const path = join(folder, 'kustomization.yaml');
    const disk = treeOf(run, 'nothing');
    const { resources, data } = parseKustomization(path, disk.read({ path }), run);
    const copies = resources.flatMap((each) => [...splitStream(disk.read({ path: each }), each)]);
    return buildAll(copies.filter(matters), { patches: data.patches });
  }
  const results = await allOrFail(key ? buildAll(documents, folder) : buildOverlay());
  noteFailure(job, results.find(({ ok }) => !ok)?.stderr, showPath(folder));
  const text = joinStreams(results.map(({ stdout }) => stdout));
  return { workloads: workloadsOfBuild(text, run.kinds), manifests: async () => text };
}

export async function read(job: Job): Promise<ReadSource> {
  const { run, target, route, folder, findings } = job;
  const { paths } = target.source;
  const key = ['manifests', paths.map(({ path }) => path), route.editsSource, target.runTimePods];
  const loaded = run.once(key, () => loadManifests(paths, run, route.editsSource && withdraw));
  const { files, workloads } = loaded;
  run.learn(loaded.learned);
  findings.push(...loaded.findings);
  if (!route.editsSource) checkNames(workloads);
  const own = new Set(files.map(({ path }) => physicalPath(path)));
  return objectSource(job, {
    workloads,
    paths: [...own],
    base: () => files,
    edits(plans) {
      const byWorkload = new Map(plans.map((plan) => [plan.workload, plan]));
      return files.flatMap(({ path, documents }) =>
        documents.flatMap(({ raw, workloads: here }, index) => {
          const own = here.flatMap((workload) => byWorkload.get(workload) ?? []);
          if (own.length === 0) return [];
          return { path, index, text: editInPlace(raw, editsOf(changesOf(own)), findings) };
        }),
      );
    },
    withOutput: () => withOutput(job, files),
    follow: ({ origin }) =>
      origin &&
      (own.has(origin.path) || (route.replacesSource && isWithin(origin.path, physicalPath(folder))))
        ? asWritten(origin)
        : undefined,
  });
}
