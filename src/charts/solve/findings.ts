import { join } from 'node:path';
import { type Diagnostic, error, notice, warning } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { FIELDS } from '../../fields/index.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { showPath } from '../../io/paths.js';
import { formatPath } from '../../kube/path.js';
import { describe, isTestHook } from '../../kube/workload.js';
import { planOf } from '../../plan/changes.js';
import type { WorkloadPlan } from '../../plan/model.js';
import type { Context } from '../../repo/context.js';
import type { RenderedWorkload, SideEffect } from '../probe/questions.js';
import type { ChartReference } from '../release.js';
import { isPatched, type PostRendering } from '../source.js';
import type { Broken } from './finder.js';
import { adviceFor, type Remainder } from './remainder.js';
import type { Solution } from './solve.js';

export const brokenPathNotices = (broken: readonly Broken[]): Diagnostic[] =>
  broken.map(({ candidate, reason }) =>
    notice(
      'broken-path',
      `the value ${formatPath(candidate.path)} is left out: it ${reason}`,
      "leave it unset. If a pod needs it, report this to the chart's authors",
    ),
  );

export function sideEffectFindings(effects: readonly SideEffect[]): Diagnostic[] {
  const placesOf = (kind: SideEffect['kind']): string =>
    listed(
      effects.filter((each) => each.kind === kind).map(({ place }) => place),
      5,
    );
  const [echoes, checksums] = [placesOf('echo'), placesOf('checksum')];
  const fix = 'if that is unwanted, give the pods that use that value a rule with "skip: true"';
  return [
    ...(echoes
      ? [warning('value-echoed', `the chart also copies these tolerations into ${echoes}`, fix)]
      : []),
    ...(checksums
      ? [
          notice(
            'value-echoed',
            `a hash of the values changes with them, in ${checksums}`,
            'expect those pods to restart',
          ),
        ]
      : []),
  ];
}

/** Why values do not give a workload all that it wants. */
export function whyShort({ original, plan }: Remainder, { obstacles }: Solution): string {
  const workload = plan.workload as RenderedWorkload;
  const own = obstacles.filter((each) => original.slots.some(({ slot }) => slot === each.slot));
  const reasons = [...new Set(own.map(({ candidate, reason }) => `${formatPath(candidate.path)} ${reason}`))];
  const fieldsWhere = ({ slots }: WorkloadPlan): string[] =>
    FIELDS.filter((field) => slots.some((slot) => planOf(slot, field).changed)).map(({ name }) => name);
  const short = fieldsWhere(plan);
  const given = fieldsWhere(original).filter((name) => !short.includes(name));
  const [who, lacking] = [describe(workload), short.join(' and ')];
  const whole = short.includes(TOLERATIONS.name) && given.length === 0;
  const lead = given.length > 0 ? `${who} gets its ${given.join(' and ')}, but ` : '';
  return reasons.length > 0
    ? `${lead}values cannot give ${lead ? 'it' : who} ${whole ? 'what' : `the ${lacking} that`} it wants: ${reasons.join('; ')}`
    : `${lead}no value reaches ${lead ? `its ${lacking}` : whole ? who : `the ${lacking} of ${who}`}`;
}

/** `line` is where the workload's pod spec stands in a chart of the repository. A test is worth only a warning. */
export function remainderFinding(
  remainder: Remainder,
  cause: string,
  postRendering: PostRendering,
  line?: string,
): Diagnostic {
  const workload = remainder.plan.workload as RenderedWorkload;
  const hasName = !workload.unstableName && workload.name !== null;
  if (hasName && isPatched(postRendering, workload))
    return notice('post-rendered', `${cause}. It is patched after rendering`, postRendering.advice(workload));
  const need = hasName
    ? 'It needs a patch after rendering'
    : 'Its name is not fixed, so no patch can target it';
  const advice = hasName ? adviceFor(remainder, postRendering) : 'pipe the render through "tolerate inject"';
  const own = `have the pod spec at ${line} print a value, as in "tolerations: {{ toJson .Values.tolerations }}". Or: `;
  return (isTestHook(workload) ? warning : error)(
    'unreached',
    `${cause}. ${need}`,
    (line ? own : '') + advice,
  );
}

/** The file and line of a workload's pod spec, where its template is in the repository and prints no tolerations. */
export function podSpecLine(
  reference: ChartReference,
  { template }: RenderedWorkload,
  { files }: Context,
): string | undefined {
  if (!('path' in reference) || reference.checkout || reference.deployed) return undefined;
  const file = join(reference.path, ...template.split('/').slice(1));
  const lines = files.peek(file)?.split('\n') ?? [];
  const index = lines.findIndex((line) => /^\s*containers:/.test(line));
  return index === -1 || lines.some((line) => line.includes('tolerations'))
    ? undefined
    : `${showPath(file)}:${index + 1}`;
}
