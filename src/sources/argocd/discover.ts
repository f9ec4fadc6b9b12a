import { releaseCandidates } from '../../charts/resource/discover.js';
import { textAt, type Data } from '../../kube/path.js';
import { resourceOf, type Resource } from '../../repo/objects.js';
import type { Candidate, Proposal, Reason } from '../../repo/scan/candidate.js';
import type { Sighted } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';
import { parameterSets } from './generators.js';
import { sourcesOf } from './helm-source.js';
import { Template } from './template.js';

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

export function discover(survey: Survey): Candidate[] {
  const { repo } = survey;
  return applicationsOf(survey).flatMap(({ object, application }) => {
    if (survey.isLeftOut(object.file)) return [];
    const [template = new Template(application, {}), ...others] = parameterSets({ set: application }).map(
      (set) => new Template(application, {}, set),
    );
    const sources = sourcesOf(application).flatMap(({ source }) => {
      const chart = chartOf(survey, source, [template, ...others]);
      if (typeof chart === 'string') return repo.passOver(object.file, chart) ?? [];
      return chart ? { source, copy: chart } : [];
    });
    const [first, second] = sources;
    if (!first) return [];
    if (second) return repo.passOver(object.file, 'many-charts') ?? [];
    const canEdit = !template.hasLogic(textAt(first.source, 'helm', 'values') ?? '');
    return releaseCandidates(survey, { type: 'argocd', object, copy: first.copy, needsValuesFile: !canEdit });
  });
}

export const hasDeployers = (survey: Survey): boolean =>
  applicationsOf(survey).some(({ application }) => sourcesOf(application).some(({ source }) => source.chart));
