import { error, notice } from '../diagnostics/diagnostic.js';
import { showPath, wayFrom } from '../io/paths.js';
import type { BuildFlags } from '../io/kustomize.js';
import { withScratch } from '../io/scratch.js';
import { compare, type Comparison } from './compare.js';
import type { WorkloadPlan } from '../plan/model.js';
import { workloadsOfBuild } from '../repo/documents.js';
import { build, buildAsWritten, type Build } from '../repo/build.js';
import { printYaml } from '../yaml/print.js';
import type { Job } from '../repo/job.js';

/** Builds a Component on top of objects, as a kustomization above their source would. */
export function buildWithComponent(
  objects: string,
  component: string | { folder: string },
  flags: BuildFlags = {},
): Promise<Build> {
  return withScratch((scratch) => {
    scratch.write('objects.yaml', objects);
    if (typeof component === 'string') scratch.write('component/kustomization.yaml', component);
    const components = [
      typeof component === 'string' ? 'component' : wayFrom(scratch.folder, component.folder),
    ];
    scratch.write('kustomization.yaml', printYaml({ resources: ['objects.yaml'], components }));
    return build(scratch.folder, { flags });
  });
}

/** Whether a build that is to be checked came about. If not, that is a finding: its patches test the base. */
export function didBuild({ findings, target }: Job, result: Build, folder: string): boolean {
  if (result.ok) return true;
  const fix = 'if the source has changed, run "tolerate generate"';
  findings.push(
    error('build-failed', `kustomize cannot build ${showPath(folder)}:\n${result.stderr}`, fix, target.at),
  );
  return false;
}

export function compareBuild(
  job: Job,
  plans: readonly WorkloadPlan[],
  result: Build,
  folder = job.folder,
): Comparison[] {
  return compare(plans, didBuild(job, result, folder) ? workloadsOfBuild(result.stdout, job.run.kinds) : []);
}

/** Adds what the deployed kustomization gets wrong. What it adds of its own is its business. */
export async function checkVia(job: Job, direct: Comparison[]): Promise<Comparison[]> {
  const { run, target, findings } = job;
  const { via } = target;
  if (!via) {
    const message = `not checked: that a kustomization lists ${showPath(job.folder)}`;
    if (target.emit === 'component')
      findings.push(notice('wiring-not-checked', message, 'name the deployed one under "via"', target.at));
    return direct;
  }
  const deployed = await run.once(['via', via.path], () => buildAsWritten(via));
  const place = ` in ${showPath(via.path)}`;
  const comparisons = compareBuild(
    job,
    direct.map(({ plan }) => plan),
    deployed,
    via.path,
  );
  return direct.map((comparison, index) => {
    if (comparison.differences.length > 0) return comparison;
    const differences = (comparisons[index]?.differences ?? [])
      .filter(({ code }) => code !== 'unwanted' && !comparison.plan.skipped)
      .map(({ code, text }) => ({ code, text: code === 'not-rendered' ? `is not${place}` : text + place }));
    return { ...comparison, differences };
  });
}
