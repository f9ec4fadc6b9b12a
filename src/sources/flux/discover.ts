import { releaseCandidates } from '../../charts/resource/discover.js';
import { getAt, textAt } from '../../kube/path.js';
import { addTo, folderOf } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import type { Sighted } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';

/** The sources that a `chartRef` or `sourceRef` can name, by kind and name. */
function sourcesOf(survey: Survey): Map<string, Sighted[]> {
  const sources = new Map<string, Sighted[]>();
  for (const source of survey.ofKind('OCIRepository', 'HelmChart', 'HelmRepository'))
    addTo(sources, `${source.kind}/${textAt(source.data(), 'metadata', 'name')}`, source);
  return sources;
}

/** The copy of a release's chart, if it needs one. Undefined where the `flux` source could not find the chart. */
function chartOf(survey: Survey, release: Sighted, sources: Map<string, Sighted[]>): Proposal | undefined {
  const { repo, charts } = survey;
  const follow = (reference: unknown): unknown => {
    const found = sources.get(`${textAt(reference, 'kind')}/${textAt(reference, 'name')}`) ?? [];
    return (found.find(({ file }) => folderOf(file) === folderOf(release.file)) ?? found[0])?.data();
  };
  const reference = getAt(release.data(), ['spec', 'chartRef']);
  const referred = reference ? follow(reference) : getAt(release.data(), ['spec', 'chart']);
  const spec = getAt(referred, ['spec']);
  const name = textAt(spec, 'chart') ?? textAt(spec, 'url') ?? textAt(reference, 'name');
  const sourceKind = textAt(spec, 'sourceRef', 'kind');
  const isPath = name !== undefined && sourceKind !== undefined && sourceKind !== 'HelmRepository';
  if (isPath && charts.claim(repo.fromTop(name))) return { settings: {} };

  const version = textAt(spec, 'version') ?? textAt(spec, 'ref', 'semver') ?? textAt(spec, 'ref', 'tag');
  const copy = charts.copyOf(name, version);
  const isResolved = !isPath && Boolean(textAt(spec, 'url') ?? follow(getAt(spec, ['sourceRef'])));
  return copy.settings.helm || isResolved ? copy : undefined;
}

export function discover(survey: Survey): Candidate[] {
  const sources = sourcesOf(survey);
  return survey.ofKind('HelmRelease').flatMap((object) => {
    if (!survey.isRelease(object) || !object.data() || survey.isLeftOut(object.file)) return [];
    const copy = chartOf(survey, object, sources);
    if (!copy) return survey.repo.passOver(object.file, 'no-chart') ?? [];
    return releaseCandidates(survey, { type: 'flux', object, copy });
  });
}
