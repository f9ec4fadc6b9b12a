import { getAt, type Data } from '../../kube/path.js';
import type { Deployer } from '../../repo/deployer.js';
import { CHART_KIND } from '../../repo/objects.js';
import { addTo, below, folderOf, nameOf, type Repo } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import type { ScannedChart } from '../../repo/scan/charts.js';
import { isEditableValues, readMap } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';

/** Whether values.yaml is the one place where the chart's tolerations are set. */
function holdsItsTolerations(repo: Repo, { path, files, dependencies }: ScannedChart): boolean {
  const file = below(path, 'values.yaml');
  const values: Data | undefined = repo.files.has(file) ? readMap(repo, file) : undefined;
  const templates = files.filter((each) => /(?:^|\/)templates\//.test(each)).map((each) => repo.read(each));
  const keys = [...templates.join('\n').matchAll(/\.Values\.([\w.]*[tT]olerations)\b/g)];
  const isSet = ([, key = '']: string[]): boolean => Array.isArray(getAt(values, key.split('.')));
  return (
    dependencies.length === 0 &&
    values !== undefined &&
    isEditableValues(repo, file) &&
    keys.length > 0 &&
    keys.every(isSet)
  );
}

/** The last values file that every deployer of a chart reads, and that no other chart is given. */
function fileOfDeployers(
  { repo, deployed, deployersAt }: Survey,
  { path }: ScannedChart,
): string | undefined {
  const own = deployersAt.get(path)?.filter(({ chart }) => chart) ?? [];
  const reads =
    (file: string) =>
    ({ chart }: Deployer): boolean =>
      chart?.values.includes(file) === true;
  const isOwn = (file: string): boolean =>
    own.every(reads(file)) && deployed.deployers.filter(reads(file)).length === own.length;
  const files = [
    below(path, 'values.yaml'),
    ...(own[0]?.chart?.values ?? []).filter(isOwn).map((file) => repo.relative(file)),
  ];
  return own.length > 0
    ? files.findLast((file) => !repo.files.has(file) || isEditableValues(repo, file))
    : undefined;
}

function describeChart(
  survey: Survey,
  chart: ScannedChart,
  component: string,
  title: string,
  valuesFiles: ReadonlyMap<string, string[]>,
): Proposal {
  const { repo } = survey;
  const release =
    title
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 53)
      .replace(/^-|-$/g, '') || 'release';
  const helm = { chart: chart.path, ...(release !== component && { release }) };
  const deployed = fileOfDeployers(survey, chart);
  if (deployed) return { settings: { helm: { ...helm, values: [deployed] }, emit: 'in-place' } };
  const isNamedForIt = (file: string): boolean =>
    [
      `values/${title}`,
      `${title}.values`,
      `${title}-values`,
      `values-${title}`,
      `values/${title}/values`,
    ].some((stem) => `/${file}`.replace(/\.ya?ml$/, '').endsWith(`/${stem}`));
  const named = [...valuesFiles.values()].flat().filter(isNamedForIt);
  const others = [...named, ...(valuesFiles.get(chart.path) ?? [])];
  const [only] = named;
  if (only && others.length === 1 && isEditableValues(repo, only)) {
    const doubt = `the chart is taken to be installed with ${only}, which is named for it`;
    return { settings: { helm: { ...helm, values: [only] }, emit: 'in-place' }, doubt };
  }
  if (!others.some((file) => repo.read(file)?.includes('olerations')) && holdsItsTolerations(repo, chart)) {
    const values = [below(chart.path, 'values.yaml')];
    return { settings: { helm: { ...helm, values }, emit: 'in-place' } };
  }
  return {
    settings: { helm },
    step: `list your values files under "values", and pass generated/${component}/values.yaml to helm after them`,
  };
}

/** A component for each chart that no release deploys. */
export function discover(survey: Survey): Candidate[] {
  const { repo, charts, kinds } = survey;
  const beside = new Map<string, string[]>();
  for (const file of charts.otherFiles) if (/values/i.test(file)) addTo(beside, folderOf(file), file);
  const workloadKinds = [...kinds].filter(([, groups]) =>
    [...groups.values()].some(({ pods }) => pods.length > 0),
  );
  const podSign = new RegExp(
    `tolerations|containers:|include "|kind: *["']?(?:${workloadKinds.map(([kind]) => kind).join('|')})\\b`,
  );
  const makesPods = (file: string): boolean =>
    /(?:^|\/)templates\//.test(file) ? podSign.test(repo.read(file) ?? '') : file.endsWith('.tgz');
  return charts.unclaimed().flatMap((chart): Candidate[] => {
    const { path, name, dependencies, files } = chart;
    if (name === '') return repo.passOver(below(path, 'Chart.yaml'), 'broken') ?? [];
    if (chart.isLibrary) return repo.passOver(path, 'library') ?? [];
    if (survey.isUndeployed(path)) return [];
    if (dependencies.length === 0 && !files.some(makesPods)) return repo.passOver(path, 'no-pods') ?? [];
    const title = path === '.' || /^(?:helm|charts?)$/.test(nameOf(path)) ? name : nameOf(path);
    return [
      {
        name: title,
        home: path,
        paths: [path],
        release: { path, kind: CHART_KIND, name },
        describe: (choice) => describeChart(survey, chart, choice.name, title, beside),
      },
    ];
  });
}
