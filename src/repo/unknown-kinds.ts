import { asGap, type Diagnostic, notice, warning } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { type KindSchema, readCrd } from '../kube/crd.js';
import { isSamePod, type KindRow, type PodRow } from '../kube/kinds.js';
import { remembered } from '../kube/memo.js';
import { type Data, textAt } from '../kube/path.js';
import { isSwitchedOff, placesIn } from '../kube/pod-places.js';
import { signsIn } from '../kube/pod-signs.js';
import { describe, identityOf } from '../kube/workload.js';
import { printFlow } from '../yaml/print.js';
import type { Sighting } from './sightings.js';

/** What a resource of a kind that is not in the table shows of its pods, with the help of its CRD. */
export interface Appraisal {
  /** Completes the resource's name. */
  shows: string;
  /** The places that are sure to take a pod's tolerations, whether or not this resource has those parts. */
  sure: PodRow[];
  /** Those that only may. */
  unsure: PodRow[];
}

const schemas = new WeakMap<Sighting, KindSchema[]>();

/** A CRD is parsed when it is first asked for. */
export const schemasIn = (crd: Sighting): KindSchema[] =>
  remembered(schemas, crd, () => readCrd(crd.object()));

const liesIn = (path: string, part: string): boolean =>
  part === '' || path.startsWith(`${part}.`) || path.startsWith(`${part}[`);

/** Undefined where there is nothing to go by. With no places, the CRD shows that the resource takes no tolerations. */
function appraise(sighting: Sighting, versions: readonly KindSchema[]): Appraisal | undefined {
  const mayShow = /tolerations|containers/.test(sighting.text);
  if (versions.length === 0 && !mayShow) return undefined;
  const object = sighting.object();
  const schema = versions.find(({ version }) => textAt(object, 'apiVersion')?.endsWith(`/${version}`));
  const { pods = [], doubtful = [], open = [''], version } = schema ?? {};
  const signs = signsIn(object).filter(
    ({ pod }) =>
      open.some((part) => liesIn(pod.tolerations, part)) &&
      !pods.some(({ tolerations }) => tolerations === pod.tolerations),
  );
  const sure = [
    ...pods.map((pod) => ({ ...pod, version })),
    ...signs.filter(({ isSure }) => isSure).map(({ pod }) => pod),
  ];
  const unsure = [
    ...doubtful.map((tolerations) => ({ tolerations, when: tolerations.replace(/\.\w+$/, '') })),
    ...signs.filter(({ isSure }) => !isSure).map(({ pod }) => pod),
  ];
  if (sure.length + unsure.length === 0 && open.some((part) => part === '' || part === 'spec'))
    return undefined;
  const shows = signs[0] ? `holds ${signs[0].shows}` : 'takes tolerations, as its CRD shows';
  return { shows, sure, unsure };
}

/** Without the resources for which there is nothing to go by. */
export function appraiseAll(
  resources: readonly Sighting[],
  crds: readonly Sighting[],
): Map<Sighting, Appraisal> {
  const byKind = new Map<string, KindSchema[]>();
  const appraisals = new Map<Sighting, Appraisal>();
  for (const resource of resources) {
    const { group, kind } = resource;
    const versions = remembered(byKind, `${group}/${kind}`, () =>
      crds
        .filter(({ text }) => text.includes(kind) && text.includes(group))
        .flatMap(schemasIn)
        .filter((schema) => schema.group === group && schema.kind === kind),
    );
    const appraisal = appraise(resource, versions);
    if (appraisal) appraisals.set(resource, appraisal);
  }
  return appraisals;
}

/** What one resource shows for sure holds for all of its kind. */
export function rowsFrom(appraisals: ReadonlyMap<Sighting, Appraisal>): KindRow[] {
  const rows = new Map<string, KindRow>();
  for (const [{ group, kind }, { sure }] of appraisals) {
    const blank: KindRow = { group, kind, pods: [], mayHaveNone: true };
    for (const pod of sure) {
      const { pods } = remembered(rows, `${group}/${kind}`, () => blank);
      const twin = pods.find((each) => isSamePod(each, pod));
      if (twin) Object.assign(twin, pod);
      else pods.push({ ...pod, mayBeDaemon: true });
    }
  }
  return [...rows.values()];
}

const pathsOf = (pods: readonly PodRow[]): string[] => [
  ...new Set(pods.map(({ tolerations }) => tolerations)),
];

const presentIn = (object: Data, pods: readonly PodRow[]): PodRow[] =>
  placesIn(object, pods).flatMap((place) => (isSwitchedOff(object, place) ? [] : place.row));

/** Names what is left alone of a resource: all of it, or where its kind is `learned`, the other places. */
export function noteAppraisal(
  sighting: Sighting,
  { shows, sure, unsure }: Appraisal,
  learned: KindRow | undefined,
): Diagnostic[] {
  const { group, kind, at } = sighting;
  const object = sighting.object();
  const who = describe(identityOf(object));
  const provable = pathsOf(presentIn(object, learned?.pods ?? sure));
  const others = pathsOf(presentIn(object, unsure)).filter((path) => !provable.includes(path));
  const entry = (): string =>
    `add to the spec:\nkinds:\n  - ${printFlow({ group, kind, paths: [...provable, ...others] })}`;
  const isPartlySet = learned && provable.length > 0;
  const findings: Diagnostic[] = [];
  if (isPartlySet && others.length > 0) {
    const message = `${who} may also take tolerations at ${listed(others, 5)}, but nothing shows that they are for pods, so they are left alone`;
    findings.push(asGap(warning('unknown-kind', message, `if they are, ${entry()}`, at)));
  } else if (!isPartlySet && provable.length + others.length > 0) {
    const message = `${who} ${shows}, but its kind is unknown, so it is left alone`;
    const fix = `if it makes pods, ${others.length > 0 ? '' : 'take out "runTimePods: name", or '}${entry()}`;
    findings.push(asGap(warning('unknown-kind', message, fix, at), identityOf(object)));
  }
  const absent = sure.filter(
    (pod) => pod.version && !pod.when?.includes('[*]') && placesIn(object, [pod]).length === 0,
  );
  if (absent[0] && (learned || findings.length === 0)) {
    const parts = listed([...new Set(absent.map(({ when }) => String(when)))], 5);
    const message = `${who} has no ${parts}, where its CRD takes tolerations. tolerate does not add that section, since that may switch a feature on`;
    const fix = 'if the operator makes those pods all the same, add the section to the resource';
    findings.push(notice('kinds-not-known', message, fix, at));
  }
  return findings;
}
