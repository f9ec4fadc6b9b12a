import { releaseCandidates } from '../../charts/resource/discover.js';
import { textAt, type Data } from '../../kube/path.js';
import { identityOf } from '../../kube/workload.js';
import type { Candidate, Description, Reason } from '../../repo/scan/candidate.js';
import { isRelease } from '../../repo/scan/objects.js';
import { argoSources, type Survey } from '../../repo/scan/survey.js';
import { Template } from './template.js';

/** What to say of a source's chart, or why that cannot be had. Undefined for a source that is no chart. */
function chartOf(
  { repo, charts }: Survey,
  source: Data,
  template: Template,
): Description | Reason | undefined {
  const [chart, path, url = '', version] = ['chart', 'path', 'repoURL', 'targetRevision'].map((key) =>
    textAt(source, key),
  );
  const typed = chart ?? (url.startsWith('oci://') ? url : path);
  if (typed === undefined || 'plugin' in source) return undefined;
  const { text, isKnown } = template.resolve(typed);
  // The folders that a generator finds are found by the scan too.
  if (!isKnown || template.varies(typed)) return typed !== path || source.helm ? 'templated' : undefined;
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

export function argoCandidates(survey: Survey): Candidate[] {
  const { repo } = survey;
  return survey.ofKind('Application', 'ApplicationSet').flatMap((object) => {
    const data = isRelease(object) ? object.data() : undefined;
    if (!data) return [];
    const template = new Template({ ...identityOf(data), object: data }, {});
    const sources = argoSources(object).flatMap((source) => {
      const chart = chartOf(survey, source, template);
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
