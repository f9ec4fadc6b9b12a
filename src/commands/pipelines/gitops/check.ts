import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { error, notice, warning, type Diagnostic } from '../../../diagnostics/diagnostic.js';
import { ToolError } from '../../../diagnostics/failure.js';
import { showPath } from '../../../io/paths.js';
import { kindOf } from '../../../io/read.js';
import type { RenderedWorkload } from '../../../kube/chart-probe.js';
import { describe } from '../../../kube/workload.js';
import { compare, type Comparison } from '../../../plan/compare.js';
import { counterpart } from '../../../sources/gitops/choice.js';
import {
  listsComponent,
  loadCatalog,
  objectsOfBuild,
  type Catalog,
  type Found,
} from '../../../sources/gitops/objects.js';
import type { Surroundings } from '../../../sources/gitops/reading.js';
import { readValuesFile, releaseOf, type Release } from '../../../sources/helm/release.js';
import type { FileReference } from '../../../spec/model.js';
import { printYaml } from '../../../yaml/print.js';
import { buildWithComponent, checkVia, didBuild } from '../built.js';
import type { Job } from '../pipeline.js';
import { checkRelease, type Written } from '../release-check.js';
import type { PlannedRelease } from '../release.js';
import { componentOf, seenBy } from './post-rendering.js';
import { layersOf, valuesFileOf, type Subject } from './subject.js';

interface State {
  found: Found;
  surroundings: Surroundings;
}

/** What is on disk. A failed build is a finding, since our patches test the base. */
async function catalogOf(job: Job, source: FileReference): Promise<Catalog | undefined> {
  try {
    return await loadCatalog(source, job.run);
  } catch (failure) {
    const [first] = failure instanceof ToolError ? failure.diagnostics : [];
    if (first?.code !== 'kustomize-failed') throw failure;
    const fix = 'if the source has changed, run "tolerate generate"';
    job.findings.push(error('build-failed', first.message, fix, job.target.at));
    return undefined;
  }
}

/** The object as it is written, under our Component even if that is not listed yet. */
async function writtenState(
  job: Job,
  { dialect, source, surroundings }: Subject,
): Promise<State | undefined> {
  const { emit, helm, via } = job.target;
  const catalog = await catalogOf(job, source);
  if (!catalog) return undefined;
  const state = { found: dialect.choose(catalog), surroundings: { ...surroundings, catalog } };
  const folder = emit === 'component' ? job.folder : join(job.folder, 'post-render');
  const applies = emit === 'component' || (emit === 'values' && (helm.postRender || via) && kindOf(folder));
  if (!applies || listsComponent(catalog, folder)) return state;
  const result = await buildWithComponent(printYaml(state.found.object), { folder });
  const [patched] = didBuild(job, result, folder) ? objectsOfBuild(result.stdout) : [];
  return patched && { ...state, found: { ...state.found, object: patched.object } };
}

export async function deployedState(
  job: Job,
  subject: Subject,
  via: FileReference,
): Promise<State | undefined> {
  const catalog = await catalogOf(job, via);
  const found = catalog && counterpart(subject.found, catalog.objects);
  if (found) return { found, surroundings: { ...subject.surroundings, catalog, isDeployed: true } };
  const message = `${describe(subject.found)} is not in ${showPath(via.path)}`;
  if (catalog)
    job.findings.push(error('not-deployed', message, 'name the kustomization that deploys it', via.at));
  return undefined;
}

async function releaseIn(
  job: Job,
  { dialect }: Subject,
  { found, surroundings }: State,
  { chart }: Release,
): Promise<Written> {
  const { target, run, findings } = job;
  const reading = dialect.read(found, surroundings);
  const { ours, ...layers } = await layersOf(job, reading, chart);
  const { name, namespace, flags } = releaseOf(
    target.helm,
    { ...reading.described, chart },
    run.spec.folder,
  ) as Release;
  const written = { name, namespace, flags, ...layers, postRender: componentOf(reading.patches) };
  if (ours) return { ...written, ours: [ours] };
  if (target.emit !== 'values') return written;
  if (surroundings.isDeployed) {
    findings.push(...reading.findings);
    return written;
  }
  const file = valuesFileOf(job);
  const message = `not checked: that ${showPath(file)} is deployed. ${describe(found)} does not refer to it`;
  if (!target.via)
    findings.push(
      warning('wiring-not-checked', message, dialect.valuesWiring(found, file, surroundings), target.at),
    );
  return { ...written, ours: [reading.placeholders.fillLayer(readValuesFile({ path: file }, run.inputs))] };
}

/** Adds what the deployed object gets wrong. What it adds of its own is its business. */
async function withDeployed(
  job: Job,
  planned: PlannedRelease,
  direct: Comparison[],
  deployed: Written,
  via: FileReference,
): Promise<Comparison[]> {
  const findings: Diagnostic[] = [];
  const comparisons = await checkRelease({ ...job, findings }, planned, deployed);
  const place = ` in ${showPath(via.path)}`;
  const message = `not checked: pods that only the release${place} has, since it differs from the source`;
  const differs = notice('via-differs', message, 'to reach them, make that kustomization the source', via.at);
  job.findings.push(...findings.map((each) => (each.code === 'other-change' ? differs : each)));
  return direct.map((comparison, index) => {
    if (comparison.differences.length > 0 || comparison.plan.skipped) return comparison;
    const differences = (comparisons[index]?.differences ?? [])
      .filter(({ code }) => code !== 'unwanted')
      .map(({ code, text }) => ({ code, text: text + place }));
    return { ...comparison, differences };
  });
}

/** Reads the release as it is written and as it is deployed, renders it, and compares that with the plan. */
export async function checkWritten(
  job: Job,
  subject: Subject,
  release: Release,
  planned: PlannedRelease,
): Promise<Comparison[]> {
  const state = await writtenState(job, subject);
  if (!state) return compare(planned.plans, []);
  const written = await releaseIn(job, subject, state, release);
  const { covers, advice } = planned.postRendering;
  const short = new Set((await planned.output()).remainders.map(({ original }) => original));
  const direct = (await checkRelease(job, seenBy(subject, planned), written)).map((comparison) => {
    const workload = comparison.plan.workload as RenderedWorkload;
    return short.has(comparison.plan) && !covers(workload)
      ? { ...comparison, fix: advice(workload) }
      : comparison;
  });
  const { via } = job.target;
  if (!via) return listsComponent(state.surroundings.catalog, job.folder) ? direct : checkVia(job, direct);
  const final = await deployedState(job, subject, via);
  if (!final) return compare(planned.plans, []);
  const deployed = await releaseIn(job, subject, final, release);
  if (isDeepStrictEqual(deployed, written)) return direct;
  return withDeployed(job, seenBy({ ...subject, found: final.found }, planned), direct, deployed, via);
}
