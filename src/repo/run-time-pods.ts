import { asGap, type Diagnostic, notice, warning } from '../diagnostics/diagnostic.js';
import { collecting } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { FIELDS } from '../fields/index.js';
import { readWorkload } from '../fields/workloads.js';
import { isBuiltInGroup, type KindRow, type KindTable } from '../kube/kinds.js';
import { type Data, getAt, textAt } from '../kube/path.js';
import { podSpecsIn, podTextsIn } from '../kube/pod-signs.js';
import { isPodless } from '../kube/podless.js';
import { letsCreatePods } from '../kube/roles.js';
import { describe, identityOf } from '../kube/workload.js';
import { loadStream } from '../yaml/load.js';
import { printFlow } from '../yaml/print.js';
import type { RawDocument } from '../yaml/stream.js';
import type { Knowledge } from './context.js';
import { outerListRows } from './outer-lists.js';
import { CRD, isRole, mayHoldPodText, type Sighting, sightingsIn } from './sightings.js';
import { appraiseAll, noteAppraisal, rowsFrom, schemasIn } from './unknown-kinds.js';

interface RunTimeFindings {
  /** What the source adds to the table: the lists that resources would hide, and with `runTimePods: set` unknown kinds. */
  learned: KindRow[];
  /** The signs of pods that are not reached. */
  findings: Diagnostic[];
}

/** Ends the fix of a finding with a policy, which reaches pods that are in no file. */
export function orByPolicy(finding: Diagnostic, namespace?: string): Diagnostic {
  const pods = printFlow({ namespaces: [namespace ?? 'NAMESPACE'], labels: {} });
  const advice = `add a component that writes an admission policy for them, by their namespaces and labels: pods: ${pods}`;
  const fix = finding.fix ? `${finding.fix}, or ${advice}` : advice;
  return { ...finding, fix, policyFor: namespace ?? '' };
}

const isCrd = ({ kind }: Sighting): boolean => kind === CRD;

const nameOf = (sighting: Sighting): string => describe(identityOf(sighting.object()));

const namespaceOf = (sightings: readonly Sighting[]): string | undefined =>
  sightings.map((each) => textAt(each.object(), 'metadata', 'namespace')).find(Boolean);

/** A finding about the pods of one object, which a policy for its namespace would reach. */
const gapIn = (sighting: Sighting, finding: Diagnostic, namespace?: string): Diagnostic =>
  asGap(orByPolicy(finding, namespaceOf([sighting]) ?? namespace), identityOf(sighting.object()));

/** The placement fields of each pod spec in some texts. Undefined where one does not parse to any. */
function placementsIn(texts: readonly string[]): Data[] | undefined {
  const specs = texts.map((text) => podSpecsIn(collecting([], () => loadStream(text, ''))));
  const placementOf = (spec: Data): Data =>
    Object.fromEntries(FIELDS.flatMap(({ name }) => (name in spec ? [[name, spec[name]]] : [])));
  return specs.every((each) => each.length > 0) ? specs.flat().map(placementOf) : undefined;
}

function notePodText(sighting: Sighting, isWorkload: boolean, namespace?: string): Diagnostic[] {
  const texts = mayHoldPodText(sighting.text, isWorkload) ? [...podTextsIn(sighting.object())] : [];
  const paths = texts.map(([path]) => path);
  if (paths.length === 0) return [];
  const message = `${nameOf(sighting)} holds a pod spec or its placement as text, at ${listed(paths, 3)}. Text is left alone, so pods made from it are not reached`;
  const finding = warning('pod-in-text', message, 'write the tolerations into that text', sighting.at);
  const placements = placementsIn(texts.map(([, text]) => text));
  const subjects = paths.map((path) => `${nameOf(sighting)} ${path}`);
  return [{ ...gapIn(sighting, finding, namespace), placements, subjects }];
}

/** A pod that the operator makes from a template of its own, where the resource gives none. */
function noteUnlisted(sighting: Sighting, row: KindRow | undefined): Diagnostic[] {
  const { pod, lacking, unless = {} } = row?.makesOwn ?? {};
  const at = (path: string): unknown => getAt(sighting.object(), path.split('.'));
  if (!lacking || at(lacking)) return [];
  if (Object.entries(unless).some(([path, values]) => values.includes(String(at(path))))) return [];
  const message = `${nameOf(sighting)} has no ${lacking}, so its operator makes ${pod} with no tolerations`;
  const finding = warning('no-pod-template', message, `add ${lacking}, with its container`, sighting.at);
  return [gapIn(sighting, finding)];
}

function noteBlank(blank: readonly Sighting[], namespace?: string): Diagnostic[] {
  if (!blank[0]) return [];
  const names = listed([...new Set(blank.map(({ group, kind }) => `${kind} (${group})`))], 12);
  const message = `tolerate does not know these kinds, so any pods that they make are not reached: ${names}`;
  const fix = 'if one makes pods, list its CRD under "crds" or its paths under "kinds"';
  return [orByPolicy(notice('kinds-not-known', message, fix, blank[0].at), namespace)];
}

/** The kind of a CRD, if it makes pods. One that the table has is told from the text, which may be a megabyte. */
function podMakerOf(crd: Sighting, kinds: KindTable): KindRow | undefined {
  if (!/tolerations"?:/i.test(crd.text)) return undefined;
  const [group = '', kind = ''] = [/^ {2}group: (\S+)/m, /^ {4}kind: (\w+)/m].map(
    (line) => line.exec(crd.text)?.[1],
  );
  const rows = [kinds.get(kind)?.get(group) ?? schemasIn(crd)].flat();
  return rows.find(({ pods }) => pods.length > 0);
}

const idleKindsText = (kinds: readonly string[]): string =>
  `the source has CRDs for kinds that make pods, but no resources of those kinds, so those pods are not reached here: ${listed(kinds, 8)}`;

/** Findings without the kinds whose resources are placed elsewhere. */
export const withoutKinds = (
  findings: readonly Diagnostic[],
  isPlaced: (kind: string) => boolean,
): Diagnostic[] =>
  findings.flatMap((finding) => {
    if (finding.code !== 'kinds-not-known' || !finding.subjects?.some(isPlaced)) return finding;
    const subjects = finding.subjects.filter((kind) => !isPlaced(kind));
    return subjects.length > 0 ? { ...finding, message: idleKindsText(subjects), subjects } : [];
  });

/** The kinds that an operator brings along, whose resources come from elsewhere. */
function noteDefined(sightings: readonly Sighting[], kinds: KindTable, namespace?: string): Diagnostic[] {
  const idle = sightings.filter(isCrd).flatMap((crd) => {
    const { group, kind } = podMakerOf(crd, kinds) ?? {};
    const isUsed = sightings.some((each) => each.kind === kind && each.group === group);
    return kind === undefined || isUsed ? [] : { kind, at: crd.at };
  });
  if (!idle[0]) return [];
  const subjects = [...new Set(idle.map(({ kind }) => kind))];
  const fix = 'give such resources a component of their own';
  const finding = notice('kinds-not-known', idleKindsText(subjects), fix, idle[0].at);
  return [orByPolicy({ ...finding, subjects }, namespace)];
}

function noteRoles(sightings: readonly Sighting[], namespace?: string): Diagnostic[] {
  const roles = sightings.filter(
    ({ kind, text, object }) => isRole(kind) && /create|\*|admin|edit/.test(text) && letsCreatePods(object()),
  );
  if (!roles[0]) return [];
  const message = `a program may create pods or workloads through ${listed(roles.map(nameOf), 3)}. Those are in no manifest, and are not reached`;
  return [orByPolicy(notice('may-create-pods', message, '', roles[0].at), namespaceOf(roles) ?? namespace)];
}

interface Options {
  /** Of the release, for objects that name none. */
  namespace?: string;
  /** Parse a CRD only for a resource of its kind, since CRDs are most of the bytes of a stream. */
  isHurried?: boolean;
}

/** Looks through all the documents of a source for pods that its workloads do not show. */
export function findRunTimePods(
  stream: Iterable<RawDocument>,
  { kinds, crds: given = [], runTimePods, outerDocuments }: Knowledge,
  { namespace, isHurried }: Options = {},
): RunTimeFindings {
  const documents = [...stream];
  const sightings = sightingsIn(documents, kinds);
  const crds = [...sightingsIn(given, kinds), ...sightings].filter(isCrd);
  const rowOf = ({ group, kind }: Sighting): KindRow | undefined => kinds.get(kind)?.get(group);
  const suspects = sightings.filter((each) => {
    const row = rowOf(each);
    return row ? !row.source : !isCrd(each) && !isPodless(each.group, each.kind);
  });
  const custom = suspects.filter(({ group }) => !isBuiltInGroup(group));
  const unknown = custom.filter((each) => !rowOf(each));
  const appraisals = appraiseAll(unknown, crds);
  const learned = runTimePods === 'set' ? rowsFrom(appraisals) : [];
  const learnedOf = ({ group, kind }: Sighting): KindRow | undefined =>
    learned.find((row) => row.group === group && row.kind === kind);

  const findings = [
    ...[...appraisals].flatMap(([each, appraisal]) => noteAppraisal(each, appraisal, learnedOf(each))),
    ...suspects.flatMap((each) => notePodText(each, Boolean(rowOf(each)), namespace)),
    ...custom.flatMap((each) => noteUnlisted(each, rowOf(each))),
    ...(isHurried ? [] : noteDefined(sightings, kinds, namespace)),
  ];
  const roles = learned.length + findings.length > 0 ? [] : noteRoles(sightings, namespace);
  const isOperand = (each: Sighting): boolean =>
    Boolean(rowOf(each) && readWorkload(each.object(), [], kinds));
  const blank = unknown.filter((each) => !appraisals.has(each) && !learnedOf(each));
  findings.push(...noteBlank(blank, namespace), ...(roles.length > 0 && custom.some(isOperand) ? [] : roles));
  return { learned: [...learned, ...outerListRows(custom, kinds, documents, outerDocuments)], findings };
}
