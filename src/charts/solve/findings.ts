import { join } from 'node:path';
import { type Diagnostic, error, notice, warning } from '../../diagnostics/diagnostic.js';
import type { Field } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { showPath } from '../../io/paths.js';
import { describe, isTestHook } from '../../kube/workload.js';
import { planOf } from '../../plan/changes.js';
import type { WorkloadPlan } from '../../plan/model.js';
import { compareField } from '../../prove/compare.js';
import {
  nameOf,
  placesOf,
  type RenderedPlan,
  type RenderedWorkload,
  type SideEffect,
} from '../probe/questions.js';
import { isPatched, type PostRendering } from '../source.js';
import type { View } from '../view.js';
import type { Broken } from './finder.js';
import type { Remainder } from './remainder.js';
import type { Solution } from './solve.js';

export const brokenPathNotices = (broken: readonly Broken[]): Diagnostic[] =>
  broken.map(({ candidate, reason }) =>
    notice(
      'broken-path',
      `the value ${nameOf(candidate)} is left out: it ${reason}`,
      "leave it unset. If a pod needs it, report this to the chart's authors",
    ),
  );

export function sideEffectFindings(effects: readonly SideEffect[]): Diagnostic[] {
  const echoes = placesOf(effects.filter(({ kind }) => kind === 'echo'));
  const checksums = placesOf(effects.filter(({ kind }) => kind === 'checksum'));
  const findings: Diagnostic[] = [];
  if (echoes) {
    const fix = 'if that is unwanted, give the pods that use that value a rule with "skip: true"';
    findings.push(warning('value-echoed', `the chart also copies these tolerations into ${echoes}`, fix));
  }
  if (checksums) {
    const message = `a hash of the values changes with them, in ${checksums}`;
    findings.push(notice('value-echoed', message, 'expect those pods to restart'));
  }
  return findings;
}

/** Why values do not give a workload all that it wants. */
export function whyShort({ original, plan }: Remainder, { obstacles }: Solution): string {
  const own = obstacles.filter((each) => original.slots.some(({ slot }) => slot === each.slot));
  const reasons = [...new Set(own.map(({ candidate, reason }) => `${nameOf(candidate)} ${reason}`))];
  const fieldsWhere = ({ slots }: WorkloadPlan): string[] =>
    FIELDS.filter((field) => slots.some((slot) => planOf(slot, field).changed)).map(({ name }) => name);
  const short = fieldsWhere(plan);
  const given = fieldsWhere(original).filter((name) => !short.includes(name));
  const [who, lacking] = [describe(plan.workload), short.join(' and ')];
  const whole = short.includes(TOLERATIONS.name) && given.length === 0;
  const lead = given.length > 0 ? `${who} gets its ${given.join(' and ')}, but ` : '';
  return reasons.length > 0
    ? `${lead}values cannot give ${lead ? 'it' : who} ${whole ? 'what' : `the ${lacking} that`} it wants: ${reasons.join('; ')}`
    : `${lead}no value reaches ${lead ? `its ${lacking}` : whole ? who : `the ${lacking} of ${who}`}`;
}

/** Helm merges mappings, so a key that the user's values set is best removed there, and then needs no patch. */
function adviceFor(plan: RenderedPlan, postRendering: PostRendering): string {
  const advice = postRendering.advice(plan.workload);
  const keepsKey = (field: Field): boolean =>
    plan.slots.some((each) =>
      compareField(each, field, each.slot).some(({ code }) => code === 'not-removed'),
    );
  const field = FIELDS.find((each) => each.probing?.isMerged && keepsKey(each));
  return field
    ? `if your own values set the ${field.name} key that is to go, delete it there and generate again. Otherwise: ${advice}`
    : advice;
}

/** The file and line of a workload's pod spec, where its template is in the repository and prints no tolerations. */
function podSpecLine({ job, release }: View, { template }: RenderedWorkload): string | undefined {
  const chart = release?.chart;
  if (!chart || !('path' in chart) || chart.checkout || chart.deployed) return undefined;
  const file = join(chart.path, ...template.split('/').slice(1));
  const lines = job.run.files.peek(file)?.split('\n') ?? [];
  const index = lines.findIndex((line) => /^\s*containers:/.test(line));
  if (index === -1 || lines.some((line) => line.includes('tolerations'))) return undefined;
  return `${showPath(file)}:${index + 1}`;
}

/** Says that a patch makes up what a workload lacks, or that none does. A test is worth only a warning. */
export function remainderFinding(
  view: View,
  plan: RenderedPlan,
  cause: string,
  postRendering: PostRendering,
): Diagnostic {
  const { workload } = plan;
  const hasName = !workload.unstableName && workload.name !== null;
  if (hasName && isPatched(postRendering, workload))
    return notice('post-rendered', `${cause}. It is patched after rendering`, postRendering.advice(workload));
  const [need, advice] = hasName
    ? ['It needs a patch by a post-renderer', adviceFor(plan, postRendering)]
    : ['Its name is not fixed, so no patch can target it', 'pipe the render through "tolerate inject"'];
  const line = podSpecLine(view, workload);
  const own = `have the pod spec at ${line} print a value, as in "tolerations: {{ toJson .Values.tolerations }}". Or: `;
  const make = isTestHook(workload) ? warning : error;
  return make('unreached', `${cause}. ${need}`, (line ? own : '') + advice);
}
