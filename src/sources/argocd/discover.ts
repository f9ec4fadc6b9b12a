import { basename, isAbsolute, join } from 'node:path';
import { releaseCandidates } from '../../charts/resource/discover.js';
import { collecting } from '../../diagnostics/failure.js';
import { dataAt, textAt, type Data } from '../../kube/path.js';
import type { Deployer } from '../../repo/deployer.js';
import { declarationOf, resourceOf, type Resource } from '../../repo/objects.js';
import { addTo } from '../../repo/repo.js';
import type { Repository } from '../../repo/repository.js';
import type { Candidate, Proposal, Reason } from '../../repo/scan/candidate.js';
import type { Sighted } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';
import type { Context } from '../../repo/workspace.js';
import { parameterSets } from './generators.js';
import { sourcesOf } from './helm-source.js';
import { holdingsOf } from './installs.js';
import { byOwnFiles, chartKeys, type Held } from './own-files.js';
import { Template } from './template.js';

const GROUP = 'argoproj.io';

/** Tells an object from all others, however a build has renamed it. */
function keyOf(resource: Resource, file?: string): string {
  const { path = file, kind, namespace, name } = declarationOf(resource);
  return JSON.stringify([path, kind, namespace, name]);
}

/** What to say of a source's chart, or why that cannot be had. Undefined for a source that is no chart. */
function chartOf(
  { repo, charts }: Survey,
  source: Data,
  [template, ...others]: [Template, ...Template[]],
): Proposal | Reason | undefined {
  const [chart, path, url = '', version] = ['chart', 'path', 'repoURL', 'targetRevision'].map((key) =>
    textAt(source, key),
  );
  const typed = chart ?? (url.startsWith('oci://') ? url : path);
  if (typed === undefined || 'plugin' in source) return undefined;
  const { text, isKnown } = template.resolve(typed);
  // The charts in the folders that a generator finds become components of their own.
  if (!isKnown || others.some((other) => other.resolve(typed).text !== text))
    return typed === path ? undefined : 'templated';
  if (typed === path) {
    if (text !== typed && charts.has(repo.fromTop(text))) return undefined;
    if (charts.claim(repo.fromTop(text))) return { settings: {} };
    if (repo.kindOf(repo.fromTop(text))) return undefined;
    const copy = source.helm ? charts.copyOf(text, undefined) : undefined;
    return copy?.settings.helm ? copy : 'elsewhere';
  }
  const copy = charts.copyOf(text, template.resolve(version ?? '').text);
  return copy.settings.helm || [url, version ?? ''].every((each) => template.resolve(each).isKnown)
    ? copy
    : 'templated';
}

const applicationsOf = (survey: Survey): { object: Sighted; application: Resource }[] =>
  survey.ofKind('Application', 'ApplicationSet').flatMap((object) => {
    const data = survey.isRelease(object) ? object.data() : undefined;
    return data ? { object, application: resourceOf(data) } : [];
  });

/** Every chart that the Applications in use install, be they in files or made by a chart. */
function installsIn(survey: Survey, context: Context, repository: Repository): Held[] {
  const { repo, deployed } = survey;
  const readAs = new Map<string, Deployer[]>();
  for (const each of deployed.deployers) if (each.resource) addTo(readAs, keyOf(each.resource), each);
  const written = ['Application', 'ApplicationSet']
    .flatMap((kind) => repository.ofKind(kind, GROUP))
    .filter(({ origin }) => {
      const file = repo.relative(origin?.path ?? '');
      return survey.contents.has(file) && !survey.isLeftOut(file);
    });
  const made = deployed.deployers.flatMap((each) => each.made ?? []).filter(({ group }) => group === GROUP);
  return [...written, ...made].flatMap((resource) => {
    const held = collecting([], () =>
      holdingsOf(resource, readAs.get(keyOf(resource)) ?? [], repository, context),
    );
    return held?.charts.map((each) => ({ ...each, resource })) ?? [];
  });
}

/** The keys of `helm` that choose one among the charts of an Application. */
function choiceOf(survey: Survey, install: Held, all: readonly Held[]): Data | undefined {
  const { chart, releaseName, source } = install;
  const others = all.filter((each) => each.application === install.application && each !== install);
  if (releaseName && others.every((each) => each.releaseName !== releaseName))
    return { release: releaseName };
  if (others.some((each) => basename(each.chart) === basename(chart))) return undefined;
  // The version stays the Application's.
  return chartKeys(survey, chart, { ...source, targetRevision: undefined });
}

export function discover(survey: Survey, context: Context, repository: Repository): Candidate[] {
  const { repo, charts } = survey;
  const installs = installsIn(survey, context, repository);
  const { found, reached } = byOwnFiles(survey, installs);
  const byObject = new Map<string, Held[]>();
  for (const each of installs) addTo(byObject, keyOf(each.resource), each);

  const inline = applicationsOf(survey).flatMap(({ object, application }) => {
    const { file } = object;
    const own = byObject.get(keyOf(application, join(repo.root, file))) ?? [];
    if (survey.isLeftOut(file) || (own.length > 0 && own.every((each) => reached.has(each)))) return [];
    const [template = new Template(application, {}), ...others] = parameterSets({ set: application }).map(
      (set) => new Template(application, {}, set),
    );
    const sources = sourcesOf(application).flatMap(({ source }, index) => {
      const copy = chartOf(survey, source, [template, ...others]);
      if (typeof copy === 'string') return repo.passOver(file, copy) ?? [];
      return copy ? { source, copy, installs: own.filter((each) => each.sourceIndex === index) } : [];
    });
    // Only one component can edit an object. A chart in a folder can be given a values file most easily.
    const edited = sources.find(({ source }) => source.chart) ?? sources[0];
    return sources.flatMap(({ source, copy, installs: its }) => {
      const [install] = its;
      if (install && its.every((each) => reached.has(each))) return [];
      for (const each of its) reached.add(each);
      const needsValuesFile =
        source !== edited?.source || template.hasLogic(textAt(source, 'helm', 'values') ?? '');
      if (sources.length === 1)
        return releaseCandidates(survey, { type: 'argocd', object, copy, needsValuesFile });
      const choice = install && choiceOf(survey, install, own);
      if (!choice) return repo.passOver(file, 'many-charts') ?? [];
      const settings = { helm: { ...dataAt(copy.settings, 'helm'), ...choice } };
      const name = `${application.name}-${install.releaseName ?? basename(install.chart)}`;
      return releaseCandidates(survey, {
        type: 'argocd',
        object,
        copy: { ...copy, settings },
        needsValuesFile,
      }).map((candidate) => ({ ...candidate, name, install }));
    });
  });
  for (const each of installs.filter(({ chart }) => isAbsolute(chart))) {
    if (reached.has(each)) charts.claim(repo.relative(each.chart));
    else charts.unserved.add(repo.relative(each.chart));
  }
  return [...found, ...inline];
}

export const hasDeployers = (survey: Survey): boolean =>
  applicationsOf(survey).some(({ application }) => sourcesOf(application).some(({ source }) => source.chart));
