import { error } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import type { RenderedWorkload } from './probe/questions.js';
import { identityText, isTestHook, type Workload } from '../kube/workload.js';
import { compare, type Comparison } from '../prove/compare.js';
import { workloadsOfBuild } from '../repo/documents.js';
import type { Rewritten } from './probe/probe.js';
import { readRender } from './probe/render.js';
import { printYaml } from '../yaml/print.js';
import { buildWithComponent, didBuild } from '../prove/built.js';
import type { Job } from '../repo/job.js';
import type { PlannedRelease } from './planning.js';

/** A release as its written files have it. */
export type Written = Rewritten & {
  /** The Kustomize Component that runs after helm: its text, or its folder. */
  postRender?: string | { folder: string };
};

async function postRendered(
  job: Job,
  texts: readonly string[],
  component: NonNullable<Written['postRender']>,
): Promise<Map<string, Workload>> {
  // A hook may be there for both install and upgrade, and Kustomize takes each object once.
  const documents = texts
    .flatMap((text) => readRender(text, job.run.kinds))
    .filter(({ workloads }) => workloads[0]?.name);
  const objects = new Map(
    documents.map(({ workloads, value }) => [workloads.map(identityText).join(), printYaml(value)]),
  );
  const result = await buildWithComponent([...objects.values()].join('---\n'), component);
  const workloads = didBuild(job, result, job.folder) ? workloadsOfBuild(result.stdout, job.run.kinds) : [];
  return new Map(workloads.map((workload) => [identityText(workload), workload]));
}

/** Renders a release afresh from what is written, and compares each pod with the plan. */
export async function checkRelease(
  job: Job,
  release: PlannedRelease,
  { postRender, ...written }: Written,
): Promise<Comparison[]> {
  const { probe, plans, blind, postRendering } = release;
  const { findings, target } = job;
  const { trial, texts, message } = await probe.render(written, true);
  if (!trial.ok) {
    findings.push(
      error(
        'render-failed',
        `the chart does not render with the written values:\n${message}`,
        'run "tolerate generate"',
        target.at,
      ),
    );
    return compare(plans, []);
  }
  const others = trial.sideEffects.filter(
    ({ kind }) => kind === 'broken' || (kind === 'other' && blind.length === 0),
  );
  if (others.length > 0) {
    const places = listed(
      others.map(({ place }) => place),
      5,
    );
    findings.push(
      error(
        'other-change',
        `the written values change more than placement: ${places}`,
        'run "tolerate generate"',
        target.at,
      ),
    );
  }
  const patched = postRender && texts.length > 0 ? await postRendered(job, texts, postRender) : undefined;
  const unreached = new Set((await release.output()).remainders.map(({ original }) => original));

  return plans.flatMap((plan, index) => {
    const rendered = trial.workloads[index];
    const final =
      rendered && ((postRendering.covers(rendered) && patched?.get(identityText(rendered))) || rendered);
    // The trial has paired them already, random and hashed names included.
    const { name, namespace } = plan.workload;
    return compare([plan], final ? [{ ...final, name, namespace }] : []).map((comparison): Comparison => {
      const workload = plan.workload as RenderedWorkload;
      if (!unreached.has(plan) || postRendering.covers(workload)) return comparison;
      return {
        ...comparison,
        fix: postRendering.advice(workload),
        ...(isTestHook(workload) && { excuse: 'unreached test' }),
      };
    });
  });
}
