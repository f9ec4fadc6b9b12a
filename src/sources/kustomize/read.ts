import { join } from 'node:path';
import { badInput } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import type { OutputFiles } from '../../forms/layout.js';
import { isWithin, physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { type Data, listAt } from '../../kube/path.js';
import { describe, identityText, type Workload } from '../../kube/workload.js';
import type { ReadSource } from '../../place/delivery.js';
import { objectSource } from '../../place/objects.js';
import { workloadResources, workloadsOfResources } from '../../prove/as-deployed.js';
import { compare } from '../../prove/compare.js';
import { noteFailure } from '../../prove/rendering.js';
import { isWiredIntoSource, RUNS_EARLY, wrongArrangement } from '../../repo/arrangement.js';
import { ABOVE_ALL } from '../../repo/build.js';
import type { Build } from '../../repo/built.js';
import { workloadsOf } from '../../repo/documents.js';
import type { Graph } from '../../repo/graph.js';
import { type Job, sourcePathOf } from '../../repo/job.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import type { Resource } from '../../repo/objects.js';
import { findRunTimePods } from '../../repo/run-time-pods.js';
import { asStamped } from '../../repo/trail.js';
import { buildSource, treeOf } from '../../repo/tree.js';
import type { FileReference } from '../../spec/model.js';
import { splitStream } from '../../yaml/stream.js';

function checkArrangement(job: Job, source: FileReference, graph: Graph): void {
  const folder = physicalPath(job.folder);
  const isOverlay = job.route.replacesSource;
  if (graph.resources.has(folder) || (isOverlay && graph.components.has(folder)))
    throw wrongArrangement(job, `${showPath(source.path)} lists ${showPath(folder)}, which is built from it`);
  if (isOverlay && [...graph.kustomizations.keys()].some((each) => isWithin(folder, each))) {
    const message = `Kustomize refuses an overlay inside its own base, and ${showPath(job.folder)} is inside ${showPath(source.path)}`;
    const fix = 'set "output" to a folder outside it, or use "emit: component"';
    throw badInput('arrangement', message, fix, source.at);
  }
}

/** Whether the line that wires the output in lists it in the source itself. */
const isMeantInside = (job: Job): boolean =>
  job.route.listKey !== undefined && job.target.via?.path === sourcePathOf(job).path;

/** Builds the output on disk, or a draft, where it will be used. Only with the source in the same build do its objects answer to their former names. */
function buildOutput(job: Job, source: FileReference, draft?: OutputFiles): Promise<Build> {
  const output = physicalPath(job.folder);
  const main = join(output, 'kustomization.yaml');
  const texts = draft
    ? [...draft].map(([name, text]) => [join(output, name), text] as const)
    : [[main, treeOf(job.run, 'nothing').read({ path: main })] as const];
  const tree = treeOf(job.run, 'output').with(texts, draft === undefined);
  const key = job.route.listKey;
  if (!key) return tree.build({ path: output });
  if (isWiredIntoSource(job)) return tree.build(source);
  const listing = (own: Data, from: string): Data => ({
    ...own,
    [key]: [...listAt(own, key), wayFrom(from, output)],
  });
  if (isMeantInside(job)) return tree.build({ ...source, amend: (own) => listing(own, source.path) });
  return tree.build({ path: ABOVE_ALL, parts: [source.path], amend: (own) => listing(own, ABOVE_ALL) });
}

export async function read(job: Job): Promise<ReadSource> {
  const { run, target, folder, findings } = job;
  const source = sourcePathOf(job);
  if (run.files.kindOf(source.path) && !kustomizationIn(source.path, run.files)) {
    const message = `${showPath(source.path)} is not a folder with a kustomization.yaml`;
    const fix = 'name such a folder, or use "manifests" for plain files';
    throw badInput('wrong-source', message, fix, source.at);
  }
  const tree = treeOf(run, 'output');
  checkArrangement(job, source, tree.graph(source));
  const base = await buildSource(source, tree);
  const { learned, findings: notes } = findRunTimePods(splitStream(base.text(), source.path), run);
  run.learn(learned);
  const resources = workloadResources(base, run.kinds);
  const workloads = resources.flatMap(({ object }) => workloadsOf(object, run.kinds, notes));
  findings.push(...[...notes, ...(base.doubts ?? [])].map((note) => ({ ...note, at: source.at })));

  const stamped = physicalPath(source.path);
  const stampOf = (resource: Resource): string | undefined => {
    const there = asStamped(resource, stamped);
    return there && identityText(there);
  };
  const byStamp = new Map(resources.map((resource) => [stampOf(resource), resource]));
  const workloadsOfBuild = (build: Build): Workload[] =>
    workloadsOfResources(workloadResources(build, run.kinds), run.kinds);
  const isWired = isWiredIntoSource(job);
  return objectSource(job, {
    workloads,
    base: () => wayFrom(folder, source.path),
    flags: base.graph.flags,
    async withOutput() {
      const build = await buildOutput(job, source);
      noteFailure(job, build.failure, showPath(isWired ? source.path : folder));
      return { workloads: workloadsOfBuild(build), manifests: async () => build.text(), unread: base.doubts };
    },
    paths: [stamped],
    async prove(files, plans) {
      const build = await buildOutput(job, source, files);
      const wrong = compare(plans, workloadsOfBuild(build)).flatMap(({ plan, differences }) =>
        differences.map(({ text }) => `${describe(plan.workload)} ${text}`),
      );
      const cause = build.failure ?? listed(wrong, 5);
      if (build.failure === undefined && wrong.length === 0) return undefined;
      const inside = `the patches do not work when they are listed inside ${showPath(source.path)}, since ${RUNS_EARLY}`;
      if (isWired || isMeantInside(job)) return wrongArrangement(job, `${inside}:\n${cause}`);
      const fix =
        'check your templates, if you override them. Otherwise give the workloads different names, or use "tolerate inject"';
      const message = `building with the generated patches does not give what the spec asks for:\n${cause}`;
      return badInput('arrangement', message, fix, target.at);
    },
    follow: (resource) => byStamp.get(stampOf(resource) ?? '') ?? asStamped(resource, stamped),
  });
}
