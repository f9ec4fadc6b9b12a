import { releaseCandidates } from '../../charts/resource/discover.js';
import { meantBy } from '../../charts/resource/references.js';
import { textAt } from '../../kube/path.js';
import { resourceOf, type Resource } from '../../repo/objects.js';
import { folderOf } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import type { Sighted } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';
import { chartOf } from './chart.js';
import { CHART, CONFIG } from './index.js';

type Found = Resource & { sighted: Sighted };

const sightedOfKind = (survey: Survey, kind: string): Found[] =>
  survey.ofKind(kind).flatMap((sighted) => {
    const data = survey.isRelease(sighted) && !survey.isLeftOut(sighted.file) ? sighted.data() : undefined;
    return data ? { ...resourceOf(data), sighted } : [];
  });

/** The copy of a release's chart, if it needs one. Undefined where the `k3s` source could not find the chart. */
function copyFor({ charts }: Survey, holder: Found, helmChart: Found | undefined): Proposal | undefined {
  const reference = helmChart && chartOf(helmChart);
  if (reference && 'archive' in reference) return { settings: {} };
  const typed = textAt(helmChart?.object, 'spec', 'chart') ?? holder.name ?? '';
  // The address of an archive ends in the chart's name and version.
  const [, name = typed, version = textAt(helmChart?.object, 'spec', 'version')] =
    /^(.+?)(?:-(v?\d+\.\d+\.\d+[^/]*))?\.tgz$/.exec(typed) ?? [];
  const copy = charts.copyOf(name, version);
  return copy.settings.helm || reference ? copy : undefined;
}

export function discover(survey: Survey): Candidate[] {
  const helmCharts = sightedOfKind(survey, CHART);
  const pairs = sightedOfKind(survey, CONFIG).map((config): [Found, Found | undefined] => {
    const namesakes = meantBy({ ...config, name: config.name ?? '' }, helmCharts);
    const beside = namesakes.find(({ sighted }) => folderOf(sighted.file) === folderOf(config.sighted.file));
    return [config, beside ?? namesakes[0]];
  });
  const paired = new Set(pairs.map(([, helmChart]) => helmChart));
  const alone = helmCharts.filter((each) => !paired.has(each)).map((each): [Found, Found] => [each, each]);
  return [...pairs, ...alone].flatMap(([holder, helmChart]) => {
    const copy = copyFor(survey, holder, helmChart);
    if (!copy) return survey.repo.passOver(holder.sighted.file, 'no-chart') ?? [];
    return releaseCandidates(survey, { type: 'k3s', object: holder.sighted, copy });
  });
}

export const hasDeployers = (survey: Survey): boolean =>
  survey.ofKind(CHART).some((each) => survey.isRelease(each));
