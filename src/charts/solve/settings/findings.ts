import { asGap, type Diagnostic, notice, warning } from '../../../diagnostics/diagnostic.js';
import { toolFailure } from '../../../diagnostics/failure.js';
import { listed } from '../../../diagnostics/format.js';
import { FIELDS } from '../../../fields/index.js';
import { TOLERATIONS } from '../../../fields/tolerations/index.js';
import { workloadsIn } from '../../../fields/workloads.js';
import { formatPath } from '../../../kube/path.js';
import { isInList } from '../../../kube/values.js';
import { type Identity, namedOnly, SETTING, type Workload } from '../../../kube/workload.js';
import { planWorkloads } from '../../../place/plans.js';
import { planOf } from '../../../plan/changes.js';
import type { SlotPlan } from '../../../plan/model.js';
import type { Comparison } from '../../../prove/compare.js';
import type { Job } from '../../../repo/job.js';
import { orByPolicy } from '../../../repo/run-time-pods.js';
import type { Layer } from '../../../spec/model.js';
import { printFlow } from '../../../yaml/print.js';
import { planDeclared } from '../../declared.js';
import type { ReleaseProbe } from '../../probe/probe.js';
import { nameOf, placesOf, type SideEffect } from '../../probe/questions.js';
import { FAILS_RENDER } from '../finder.js';
import type { Setting } from './find.js';
import type { Settled, Verdict } from './index.js';
import { listsOf, shortfallOf } from './proof.js';

const placeOf = ({ echoes }: Setting): string => placesOf(echoes, 2);

const identityOf = (setting: Setting): Identity => ({
  group: '',
  kind: SETTING,
  namespace: null,
  name: nameOf(setting),
});

export const workloadOf = (setting: Setting): Workload => namedOnly(identityOf(setting));

function unsetFinding({ setting, refusal }: Verdict, namespace: string): Diagnostic {
  const { path, as, behind, isDeclared, reachesPods } = setting;
  const name = formatPath(path);
  const byHand = `set it in your own values${behind ? ', together with the value that enables it' : ''}`;
  if (isDeclared) {
    const message = `the value ${name} is left out: it ${refusal}`;
    return orByPolicy(warning('setting-left-out', message, byHand), namespace);
  }
  const unreached = 'Pods made from that at run time are not reached';
  if (refusal) {
    const message = `the value ${name} feeds ${placeOf(setting)}, and cannot be set: it ${refusal}. ${unreached}`;
    return orByPolicy(warning('run-time-setting', message, byHand), namespace);
  }
  const message = `the value ${name} ${reachesPods ? 'also feeds' : 'reaches no pod but changes'} ${placeOf(setting)}. ${unreached}`;
  const entry = `add to helm.paths: ${printFlow({ path: name, as })}`;
  const fix = isInList(path)
    ? `it is inside a list, which would have to be repeated whole. To accept that, ${entry}`
    : `to set it too, take out "runTimePods: name", or ${entry}`;
  return warning('run-time-setting', message, fix);
}

/** Names each setting that is not set. `namespace` is the release's. */
export function settingFindings({ verdicts, stored }: Settled, namespace: string): Diagnostic[] {
  const findings = verdicts
    .filter(({ isSet }) => !isSet)
    .map((each) => asGap(unsetFinding(each, namespace), identityOf(each.setting)));
  if (!stored[0]) return findings;
  const names = listed(stored.map(nameOf), 5);
  const message = `no template reads ${names}, but the chart stores all its values in ${placeOf(stored[0])}`;
  const fix = 'if an operator reads one of these values there to make pods, add it to helm.paths';
  return [...findings, notice('value-echoed', message, fix)];
}

/** Refuses a declared setting that cannot be written or rendered, and warns of one that changes nothing. */
export async function checkDeclared(
  job: Job,
  probe: ReleaseProbe,
  { verdicts }: Settled,
): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  for (const { setting, refusal } of verdicts) {
    const declared = job.target.helm.paths?.find((each) => nameOf(each) === nameOf(setting));
    if (!declared || !setting.isDeclared) continue;
    const { assignments } = planDeclared(job, [declared], await probe.values());
    if (refusal === FAILS_RENDER) {
      const { message: said = '' } = await probe.renderWith(assignments);
      const message = `the chart does not render with helm.paths set:\n${said}`;
      const fix = 'check each path and its "as" against "tolerate inspect"';
      throw toolFailure('source-failed', message, fix, declared.at);
    }
    if (setting.echoes.length > 0 || setting.reachesPods || refusal) continue;
    const message = `the value ${nameOf(setting)} changes nothing that this chart renders`;
    const fix = 'see "tolerate inspect" for the paths that do';
    warnings.push(asGap(warning('value-goes-nowhere', message, fix, declared.at)));
  }
  return warnings;
}

/** No render shows whether a setting's pods are a DaemonSet's, which a selector would take off its nodes. */
export function unplacedSettings(job: Job, { settings: all, skipped }: Settled): Diagnostic[] {
  const settings = all.filter((each) => !skipped.includes(each));
  if (settings.length === 0) return [];
  const pod = workloadsIn({ apiVersion: 'v1', kind: 'Pod', spec: {} }, job.run.kinds);
  const apart = { ...job, target: { ...job.target, rules: [] }, findings: [] };
  const plan = planWorkloads(apart, pod)[0]?.slots[0] as SlotPlan;
  const others = FIELDS.filter((each) => each !== TOLERATIONS && planOf(plan, each).changed);
  const names = others.map(({ name }) => name);
  const message = `pods made from ${listed(settings.map(nameOf))} get their tolerations, but not the ${listed(names)} that the spec asks for`;
  const fix = 'set that in your own values, unless these pods must run on every node';
  return names.length > 0 ? [asGap(warning('setting-not-placed', message, fix))] : [];
}

/** A row for each setting that is set or skipped, with what its lists lack in a render of what is on disk. */
export function compareSettings(
  { verdicts, skipped }: Settled,
  effects: SideEffect[],
  layers: readonly Layer[],
): Comparison[] {
  const rowOf = (setting: Setting, isSet: boolean): Comparison => ({
    plan: { workload: workloadOf(setting), skipped: !isSet, slots: [] },
    rendered: undefined,
    differences: (isSet ? listsOf(setting) : []).flatMap((list) =>
      shortfallOf(list, effects, layers).map((each) => ({ ...each, text: `${each.text} at ${list.place}` })),
    ),
  });
  return [
    ...verdicts.flatMap(({ setting, isSet }) => (isSet ? rowOf(setting, true) : [])),
    ...skipped.map((each) => rowOf(each, false)),
  ];
}

/** Leaves out the signs of pods made at run time that a setting accounts for: it is set, or named itself. */
export function unexplained(findings: readonly Diagnostic[], { settings }: Settled): Diagnostic[] {
  const fed = settings.flatMap(({ echoes }) => echoes.map(({ place }) => place));
  return findings.filter((finding) =>
    finding.code === 'may-create-pods'
      ? fed.length === 0
      : !finding.subjects?.every((place) => fed.includes(place)),
  );
}
