import { basename, dirname, isAbsolute } from 'node:path';
import { proposalFor } from '../../charts/resource/unit.js';
import { collecting } from '../../diagnostics/failure.js';
import { groupsOf } from '../../kube/memo.js';
import { type Data, dataAt, textAt } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';
import { treeOf } from '../../repo/tree.js';
import {
  deployersFrom,
  doubtOf,
  isEditableValues,
  type Proposal,
  type Reason,
  type Scope,
  type Unit,
} from '../../repo/unit.js';
import { withdraw } from '../../yaml/edit/index.js';
import { templatesOf, withoutRepeats } from './applications.js';
import { GROUP } from './index.js';
import { sourcesOf } from './source.js';
import { plainValueFilesOf } from './value-files.js';
import { applicationPath, writtenSourcesOf } from './written.js';

/** One chart of one Application. */
interface Install {
  /** Its physical folder, or the name of one from elsewhere. */
  chart: string;
  /** The files of this repository that it is given. */
  values: string[];
  /** Where it is typed as plain text. */
  releaseName?: string;
  application: string;
  namespace?: string;
  labels: Data;
  /** With the parameters that are known. */
  source: Data;
  sourceIndex: number;
}

type Installed = Unit & { install: Install; resource: Resource };

/** Each source of each Application is a chart, a folder that the walk has found, or out of reach. */
function holdingsOf(resource: Resource, scope: Scope): { charts: Install[]; elsewhere: Set<string> } {
  const { repository } = scope;
  const tree = treeOf(repository.context, 'output');
  const charts: Install[] = [];
  const elsewhere = new Set<string>();
  const from = dirname(resource.origin?.path ?? repository.root);
  const byPath = new Map(deployersFrom(resource, scope).map((each) => [each.path, each]));
  for (const template of templatesOf(resource, repository)) {
    const { name: application, namespace, placeholders } = template;
    const labels = template.known(
      dataAt(resource.object, ...applicationPath(resource), 'metadata', 'labels'),
    );
    for (const [sourceIndex, own] of sourcesOf(template, { repository, tree }).entries()) {
      const { typed } = own;
      const source = template.known(typed, false);
      const { path, chart, repoURL = '', helm } = source;
      const releaseName = textAt(typed, 'helm', 'releaseName')?.match(/^[\w.-]+$/)?.[0];
      const add = (chart: string, folder?: string): void => {
        const values = plainValueFilesOf(own, source, folder);
        charts.push({ chart, values, releaseName, application, namespace, labels, source, sourceIndex });
      };
      const folders =
        typeof path === 'string' ? repository.foldersLike(path, placeholders.pattern, from) : [];
      const found = folders.flatMap((folder) => byPath.get(folder) ?? []);
      for (const each of found) if (each.chart) add(each.path, each.path);
      if (found.length > 0 || (path ?? chart) === undefined) continue;
      if (chart || helm || String(repoURL).startsWith('oci://')) add(String(chart ?? path));
      else elsewhere.add(`${path} of ${repoURL}`);
    }
  }
  return { charts, elsewhere };
}

/** The keys of `helm` that name a source's chart. Undefined where only the cluster can tell. */
function chartKeys({ chart, source }: Install, scope: Scope, withVersion = true): Data | undefined {
  if (isAbsolute(chart)) return { chart: scope.way(chart) };
  const url = textAt(source, 'repoURL');
  const version = withVersion ? textAt(source, 'targetRevision') : undefined;
  if (!source.chart || !url || [chart, url, version].join().includes('{{')) return undefined;
  return { chart, repo: url.includes('://') ? url : `oci://${url}`, ...(version && { version }) };
}

/** The component that has the object as its source. Undefined for a chart in a folder that is better served by itself. */
function throughObject(unit: Installed, all: Install[], scope: Scope): Proposal | Reason | undefined {
  const { resource, install } = unit;
  const { chart, source, sourceIndex, releaseName, application } = install;
  const typedPath = textAt(writtenSourcesOf(resource)[sourceIndex]?.typed, 'path');
  if (isAbsolute(chart) && (!resource.origin || typedPath?.includes('{{'))) return undefined;
  if (!isAbsolute(chart) && !source.chart && !textAt(source, 'repoURL')?.startsWith('oci://'))
    return 'elsewhere';
  const own = proposalFor('argocd', resource, unit, scope);
  if (typeof own === 'string') return own;
  const isUnknown = source.chart && [chart, source.repoURL, source.targetRevision].join().includes('{{');
  if (isUnknown || all.some((each) => each.sourceIndex === sourceIndex && each.chart !== chart))
    return 'templated';
  const others = all.filter((each) => each.application === application && each.sourceIndex !== sourceIndex);
  if (others.length === 0) return own;
  const isNamed = releaseName && others.every((each) => each.releaseName !== releaseName);
  const hasNamesake = others.some((each) => basename(each.chart) === basename(chart));
  const helm = isNamed ? { release: releaseName } : !hasNamesake && chartKeys(install, scope, false);
  if (!helm) return 'many-charts';
  // Only one component can edit an object. A chart in a folder can be given a values file most easily.
  const isEdited = sourceIndex === (all.find((each) => each.source.chart) ?? all[0])?.sourceIndex;
  const form = isEdited ? {} : { emit: 'values', via: scope.way(own.home) };
  return {
    ...own,
    name: `${own.name}-${releaseName ?? basename(chart)}`,
    settings: { ...own.settings, helm, ...form },
  };
}

/** A unit for each chart that an object installs, and for each path that is out of reach. */
export function complete(unit: Unit, scope: Scope): Unit[] {
  const { resource } = unit;
  if (resource?.group !== GROUP) return [unit];
  const { charts, elsewhere } = holdingsOf(resource, scope);
  const keyOf = ({ chart, values, releaseName, namespace }: Install): string =>
    JSON.stringify([chart, values, releaseName, namespace]);
  const isOneOfMany = new Set(charts.map(keyOf)).size > 1;
  const distinct = withoutRepeats(charts, (each) => [keyOf(each), each.application]);
  const allValues = new Set(charts.flatMap(({ values }) => values));
  return [
    ...distinct.map((install): Installed => ({
      ...unit,
      resource,
      install,
      chart: install.chart,
      values: install.values,
      placed: {
        name: install.application,
        namespace: install.namespace,
        kind: 'Application',
        labels: install.labels,
      },
      tells: install.source.chart ? 'all' : undefined,
      ...(isOneOfMany && { oneOfMany: { releaseName: install.releaseName, allValues } }),
      proposal: throughObject({ ...unit, resource, install }, charts, scope),
    })),
    ...[...elsewhere].map((path) => ({
      ...unit,
      release: undefined,
      doubt: doubtOf('elsewhere', `it deploys ${path}, which is not in this repository`),
    })),
  ];
}

/** For each values file, one item for each of these units that reads it. */
function readersOf(units: readonly Installed[]): Map<string, unknown[]> {
  const files = units.flatMap(({ install }) => install.values);
  return groupsOf(files, String);
}

function throughFile(file: string, readers: readonly Installed[], scope: Scope): Proposal | undefined {
  const [{ install }] = readers as [Installed];
  const { chart, values, application } = install;
  const shared = values
    .slice(0, values.indexOf(file) + 1)
    .filter((each) => readers.every((reader) => reader.install.values.includes(each)));
  const keys = chartKeys(install, scope);
  const name = readers.length > 1 || application.includes('{{') ? basename(chart) : application;
  const helm = { ...keys, values: shared.map(scope.way) };
  return keys && { name, home: file, settings: { helm, emit: 'in-place' } };
}

/** Whether an Application sets tolerations, other than by our own edit. */
function setsLists({ install, resource: { origin } }: Installed): boolean {
  const isOurs =
    origin?.document.text.includes('olerations') &&
    collecting([], () => withdraw(origin.document))?.includes('olerations') === false;
  return !isOurs && JSON.stringify(install.source).includes('olerations');
}

/**
 * One template cannot hold the values of different charts, or different lists, and an Application that a chart makes
 * is in no file. Such Applications are reached through a values file that each has to itself.
 */
export function gather(units: Unit[], scope: Scope): Unit[] {
  const { repository } = scope;
  const all = units.filter((each): each is Installed => 'install' in each);
  const everyone = readersOf(all);
  const templated = all.filter(({ resource }) => resource.kind === 'ApplicationSet' || !resource.origin);
  const groups = groupsOf(templated, ({ resource, chart }) =>
    JSON.stringify([resource.origin && resource.at, chart]),
  );
  for (const group of groups.values()) {
    // What the Application itself sets would outrank the file.
    if (group.some(setsLists)) continue;
    const readers = readersOf(group);
    const isOwn = (file: string): boolean =>
      readers.get(file)?.length === everyone.get(file)?.length && isEditableValues(file, repository);
    const listsDiffer = [...readers].some(
      ([file, { length }]) => length < group.length && repository.peek(file).includes('olerations'),
    );
    const needsFiles =
      listsDiffer || group.some(({ proposal }) => proposal === 'no-file' || proposal === 'templated');
    const byFile = [...groupsOf(group, ({ install }) => install.values.findLast(isOwn))];
    const proposals = byFile.map(([file, some]) => (file ? throughFile(file, some, scope) : undefined));
    for (const [index, [, some]] of byFile.entries())
      for (const each of some) {
        each.apart = proposals[index];
        if (needsFiles && proposals.every(Boolean)) each.proposal = each.apart;
      }
  }
  return units;
}
