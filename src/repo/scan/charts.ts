import satisfies from 'semver/functions/satisfies.js';
import { listAt, textAt } from '../../kube/path.js';
import { below, folderOf, foldersAbove, nameOf, type Repo } from '../repo.js';
import type { Proposal } from './candidate.js';
import { readMap } from './objects.js';

export interface ScannedChart {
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

function readChart(repo: Repo, path: string): ScannedChart {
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
const ownerOf = (file: string, charts: Pick<ReadonlySet<string>, 'has'>): string | undefined =>
  foldersAbove(file).findLast(
    (folder) => charts.has(folder) && OWN_FILE.test(folder === '.' ? file : file.slice(folder.length + 1)),
  );

/** The charts of a repo. One that a release deploys is claimed by it, and is no component of its own. */
export class Charts {
  /** The files that are no part of a chart. */
  readonly otherFiles: string[] = [];
  private readonly byPath = new Map<string, ScannedChart>();
  private readonly claimed = new Set<string>();
  /** Those that some release deploys whose own values cannot be edited. No claim holds for them. */
  readonly unserved = new Set<string>();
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

  /** Whether a file lies in a chart. */
  holds(file: string): boolean {
    return ownerOf(file, this.byPath) !== undefined;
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
  copyOf(reference: string | undefined, version: string | undefined): Proposal {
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

  /** Those that no release deploys and no other chart wraps. Ask last, once the releases have claimed theirs. */
  unclaimed(): ScannedChart[] {
    const isWrapped = (path: string): boolean =>
      this.dependedOn.has(path) && foldersAbove(path).some((folder) => this.has(folder));
    return [...this.byPath.values()].filter(
      ({ path }) => this.unserved.has(path) || (!this.claimed.has(path) && !isWrapped(path)),
    );
  }
}
