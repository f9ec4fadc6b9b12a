import { isDeepStrictEqual } from 'node:util';
import { error, notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { showPath } from '../../io/paths.js';
import type { RenderedWorkload } from '../probe/questions.js';
import { formatPath, getAt, isData } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import { compare, type Comparison } from '../../prove/compare.js';
import { listsComponent } from '../../repo/objects.js';
import { readValuesFile, releaseOf, type Release } from '../release.js';
import { loadValues } from '../values.js';
import type { FileReference } from '../../spec/model.js';
import { checkVia } from '../../prove/built.js';
import type { Job } from '../../repo/job.js';
import { checkRelease, type Written } from '../release-check.js';
import type { PlannedRelease } from '../planning.js';
import { componentOf, seenBy } from './post-rendering.js';
import { deployedState, writtenState, type State } from './states.js';
import { layersOf, valuesFileOf, type Subject } from './subject.js';

function warnUnwired(job: Job, { dialect, found, surroundings }: Subject): void {
  const file = valuesFileOf(job);
  const message = `not checked: that ${showPath(file)} is deployed. ${describe(found)} does not refer to it`;
  const fix = dialect.valuesWiring(found, file, surroundings);
  if (!job.target.via) job.findings.push(warning('wiring-not-checked', message, fix, job.target.at));
}

async function releaseIn(
  job: Job,
  subject: Subject,
  { found, surroundings }: State,
  { chart }: Release,
): Promise<Written> {
  const { target, run, findings } = job;
  const reading = subject.dialect.read(found, surroundings);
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
  warnUnwired(job, subject);
  const file = valuesFileOf(job);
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

/** With no pod to be seen, what can be checked is that the deployed object has our values. */
export async function checkUnseen(
  job: Job,
  subject: Subject,
  assignments: readonly Assignment[],
  isWired: boolean,
): Promise<void> {
  const { via, emit } = job.target;
  if (emit === 'values' && !isWired) warnUnwired(job, subject);
  const state = via && (await deployedState(job, subject, via));
  if (!state) return;
  const { values, ours, overrides } = await layersOf(
    job,
    subject.dialect.read(state.found, state.surroundings),
  );
  const deployed = loadValues([...values, ...(ours ? [ours] : []), ...overrides]);
  for (const { path, value } of assignments) {
    const there = getAt(deployed, path);
    if (isDeepStrictEqual(there, isData(value) && isData(there) ? { ...there, ...value } : value)) continue;
    const message = `${describe(subject.found)} in ${showPath(via.path)} does not have our value of ${formatPath(path)}`;
    const fix = 'run "tolerate generate", and check that its output is wired in and nothing overrides it';
    job.findings.push(error('missing', message, fix, via.at));
  }
}
