import { notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { FIELDS } from '../../fields/index.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { planOf } from '../../plan/changes.js';
import type { WorkloadPlan } from '../../plan/model.js';
import type { RenderedWorkload, SideEffect } from '../probe/questions.js';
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

export function remainderFinding(
  remainder: Remainder,
  { obstacles }: Solution,
  postRendering: PostRendering,
): Diagnostic {
  const { original, plan } = remainder;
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
  const cause =
    reasons.length > 0
      ? `${lead}values cannot give ${lead ? 'it' : who} ${whole ? 'what' : `the ${lacking} that`} it wants: ${reasons.join('; ')}`
      : `${lead}no value reaches ${lead ? `its ${lacking}` : whole ? who : `the ${lacking} of ${who}`}`;
  if (workload.unstableName || workload.name === null) {
    const fix = 'pipe the render through "tolerate inject", or use that as a post-renderer';
    return warning('unreached', `${cause}. Its name is not fixed, so no patch can target it`, fix);
  }
  if (isPatched(postRendering, workload))
    return notice('post-rendered', `${cause}. It is patched after rendering`, postRendering.advice(workload));
  return warning(
    'unreached',
    `${cause}. It needs a patch after rendering`,
    adviceFor(remainder, postRendering),
  );
}
