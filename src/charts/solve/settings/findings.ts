import { asGap, type Diagnostic, notice, warning } from '../../../diagnostics/diagnostic.js';
import { listed } from '../../../diagnostics/format.js';
import { formatPath } from '../../../kube/path.js';
import { isInList } from '../../../kube/values.js';
import { namedOnly, SETTING, type Workload } from '../../../kube/workload.js';
import type { Comparison } from '../../../prove/compare.js';
import { orByPolicy } from '../../../repo/run-time-pods.js';
import type { Layer } from '../../../spec/model.js';
import { printFlow } from '../../../yaml/print.js';
import type { SideEffect } from '../../probe/questions.js';
import type { Setting } from './find.js';
import type { Settled } from './index.js';
import { listsOf, shortfallOf } from './lists.js';
import type { Verdict } from './settle.js';

const placeOf = ({ echoes }: Setting): string =>
  listed(
    echoes.map(({ place }) => place),
    2,
  );

function unsetFinding({ setting, refusal }: Verdict, namespace: string): Diagnostic {
  const { path, as, behind, isDeclared, reachesPods } = setting;
  const name = formatPath(path);
  const byHand = `set it in your own values${behind ? ', together with the value that enables it' : ''}`;
  const gap = (finding: Diagnostic): Diagnostic =>
    asGap(finding, { group: '', kind: SETTING, namespace: null, name });
  if (isDeclared)
    return gap(
      orByPolicy(
        warning('setting-left-out', `the value ${name} is left out: it ${refusal}`, byHand),
        namespace,
      ),
    );
  const unreached = 'Pods made from that at run time are not reached';
  if (refusal) {
    const message = `the value ${name} feeds ${placeOf(setting)}, and cannot be set: it ${refusal}. ${unreached}`;
    return gap(orByPolicy(warning('run-time-setting', message, byHand), namespace));
  }
  const message = `the value ${name} ${reachesPods ? 'also feeds' : 'reaches no pod but changes'} ${placeOf(setting)}. ${unreached}`;
  const entry = `add to helm.paths: ${printFlow({ path: name, as })}`;
  const fix = isInList(path)
    ? `it is inside a list, which would have to be repeated whole. To accept that, ${entry}`
    : `to set it too, take out "runTimePods: name", or ${entry}`;
  return gap(warning('run-time-setting', message, fix));
}

/** Names each setting that is not set. `namespace` is the release's. */
export function settingFindings({ verdicts, stored }: Settled, namespace: string): Diagnostic[] {
  const findings = verdicts.filter(({ isSet }) => !isSet).map((each) => unsetFinding(each, namespace));
  if (!stored[0]) return findings;
  const names = listed(
    stored.map(({ path }) => formatPath(path)),
    5,
  );
  const message = `no template reads ${names}, but the chart stores all its values in ${placeOf(stored[0])}`;
  const fix = 'if a program makes pods from one of them there, name it in helm.paths';
  return [...findings, notice('value-echoed', message, fix)];
}

export const workloadOf = ({ path }: Setting): Workload =>
  namedOnly({ group: '', kind: SETTING, namespace: null, name: formatPath(path) });

/** A row for each setting that is set or skipped, with what its lists lack in a render of what is on disk. */
export function compareSettings(
  { verdicts, skipped }: Settled,
  effects: readonly SideEffect[],
  layers: readonly Layer[],
): Comparison[] {
  const rowOf = (setting: Setting, isSet: boolean): Comparison => ({
    plan: { workload: workloadOf(setting), skipped: !isSet, slots: [] },
    rendered: undefined,
    differences: (isSet ? listsOf(setting) : []).flatMap((list) =>
      shortfallOf(list, effects, layers).map(({ code, text }) => ({
        code,
        text: `${text} at ${list.place}`,
      })),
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
