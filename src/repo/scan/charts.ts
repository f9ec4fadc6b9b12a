import satisfies from 'semver/functions/satisfies.js';
import { getAt, listAt, textAt, type Data } from '../../kube/path.js';
import { addTo, below, folderOf, foldersAbove, nameOf, type Repo } from '../repo.js';
import type { Candidate, Description } from './candidate.js';
import { KINDS, readMap } from './objects.js';

interface Chart {
  /** Its folder, or its archive. */
  path: string;
  name: string;
  version?: string;
  isLibrary: boolean;
  dependencies: unknown[];
  /** Its templates and subcharts. */
  files: string[];
}

const ARCHIVE = /^(.+?)(?:-(v?\d+\.\d+\.\d+.*))?\.tgz$/;
const OWN_FILE = /^(?:(?:templates|charts|crds|ci|files|tests)\/|(?:Chart|requirements|values)\.[^/]+$)/;
const MAKES_PODS = new RegExp(
  `tolerations|containers:|include "|kind: *["']?(?:${[...KINDS.keys()].join('|')})\\b`,
);

function readChart(repo: Repo, path: string): Chart {
  const data = readMap(repo, below(path, 'Chart.yaml'));
  const legacy = below(path, 'requirements.yaml');
  return {
    path,
    name: textAt(data, 'name') ?? '',
    version: textAt(data, 'version'),
    isLibrary: data?.type === 'library',
    dependencies: listAt(repo.files.has(legacy) ? readMap(repo, legacy) : data, 'dependencies'),
    files: [],
  };
}

/** The outermost chart of which a file is a part. */
const ownerOf = (file: string, charts: ReadonlySet<string>): string | undefined =>
  foldersAbove(file).findLast(
    (folder) => charts.has(folder) && OWN_FILE.test(folder === '.' ? file : file.slice(folder.length + 1)),
  );

/** The charts of a repo. One that a release deploys is claimed by it, and is no component of its own. */
export class Charts {
  /** The files that are no part of a chart. */
  readonly otherFiles: string[] = [];
  private readonly byPath = new Map<string, Chart>();
  private readonly claimed = new Set<string>();
  private readonly dependedOn = new Set<string>();

  constructor(private readonly repo: Repo) {
    const folders = new Set(
      [...repo.files].filter((file) => /(?:^|\/)Chart\.yaml$/.test(file)).map(folderOf),
    );
    for (const file of repo.files) {
      const owner = folders.size > 0 ? ownerOf(file, folders) : undefined;
      const archive = file.endsWith('.tgz') ? ARCHIVE.exec(nameOf(file)) : null;
      if (owner) {
        if (!this.byPath.has(owner)) this.byPath.set(owner, readChart(repo, owner));
        this.byPath.get(owner)?.files.push(file);
      } else if (archive) {
        const [, name = '', version] = archive;
        this.byPath.set(file, { path: file, name, version, isLibrary: false, dependencies: [], files: [] });
        this.claim(file);
      } else this.otherFiles.push(file);
    }
    for (const { path, dependencies } of this.byPath.values()) {
      for (const repository of dependencies.map((each) => textAt(each, 'repository')))
        if (repository?.startsWith('file://')) this.dependedOn.add(below(path, repository.slice(7)));
    }
  }

  has(path: string): boolean {
    return this.byPath.has(path);
  }

  /** Returns whether there is a chart at the path. */
  claim(path: string): boolean {
    this.claimed.add(path);
    return this.has(path);
  }

  claimAllIn(folder: string): void {
    for (const path of this.byPath.keys()) if (foldersAbove(path).includes(folder)) this.claim(path);
  }

  /** The `helm` key that has a remote chart read from its copy in the repo. Claims every copy. */
  copyOf(reference: string | undefined, version: string | undefined): Description {
    const name = nameOf(reference ?? '');
    // A chart that depends on its namesake is a wrapper around it.
    const copies = [...this.byPath.values()].filter(
      (chart) =>
        name && chart.name === name && !chart.dependencies.some((each) => textAt(each, 'name') === name),
    );
    for (const { path } of copies) this.claim(path);
    const fitting = copies.find((chart) => !version || !chart.version || satisfies(chart.version, version));
    const copy = fitting ?? copies[0];
    if (!copy) return { settings: {} };
    const doubt = `the local copy of the chart is version ${copy.version}, and the release asks for ${version}`;
    return { settings: { helm: { chart: copy.path } }, ...(!fitting && { doubt }) };
  }

  /** Ask last, once the releases have claimed theirs. */
  candidates(): Candidate[] {
    const { repo } = this;
    const beside = new Map<string, string[]>();
    for (const file of this.otherFiles) if (/values/i.test(file)) addTo(beside, folderOf(file), file);
    return [...this.byPath.values()].flatMap((chart): Candidate[] => {
      const { path, name, dependencies, files } = chart;
      if (this.claimed.has(path)) return [];
      if (name === '') return repo.passOver(below(path, 'Chart.yaml'), 'broken') ?? [];
      if (chart.isLibrary) return repo.passOver(path, 'library') ?? [];
      const isWrapped = this.dependedOn.has(path) && foldersAbove(path).some((folder) => this.has(folder));
      if (isWrapped) return [];
      const makesPods = (file: string): boolean =>
        /(?:^|\/)templates\//.test(file) ? MAKES_PODS.test(repo.read(file) ?? '') : file.endsWith('.tgz');
      if (dependencies.length === 0 && !files.some(makesPods)) return repo.passOver(path, 'no-pods') ?? [];
      const title = path === '.' || /^(?:helm|charts?)$/.test(nameOf(path)) ? name : nameOf(path);
      const describe = (selection: { name: string }): Description =>
        describeChart(repo, chart, selection.name, title, beside);
      return [{ name: title, home: path, paths: [path], describe }];
    });
  }
}

/** Whether values.yaml is the one place where the chart's tolerations are set. */
function holdsItsTolerations(repo: Repo, { path, files, dependencies }: Chart): boolean {
  const file = below(path, 'values.yaml');
  const values: Data | undefined = repo.files.has(file) ? readMap(repo, file) : undefined;
  const templates = files.filter((each) => /(?:^|\/)templates\//.test(each)).map((each) => repo.read(each));
  const keys = [...templates.join('\n').matchAll(/\.Values\.([\w.]*[tT]olerations)\b/g)];
  const isSet = ([, key = '']: string[]): boolean => Array.isArray(getAt(values, key.split('.')));
  return dependencies.length === 0 && keys.length > 0 && keys.every(isSet);
}

function describeChart(
  repo: Repo,
  chart: Chart,
  component: string,
  title: string,
  valuesFiles: ReadonlyMap<string, string[]>,
): Description {
  const release =
    title
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 53)
      .replace(/^-|-$/g, '') || 'release';
  const helm = { chart: chart.path, ...(release !== component && { release }) };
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
  if (only && others.length === 1 && readMap(repo, only)?.sops === undefined && !repo.passedOver.has(only)) {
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
