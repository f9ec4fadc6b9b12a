import { basename, dirname, join } from 'node:path';
import picomatch from 'picomatch';
import { type ChartReference, readValuesFile } from '../../charts/release.js';
import { fileOfChart, setFileFlags, unreadValues } from '../../charts/unread-values.js';
import type { ValuesText } from '../../charts/values.js';
import type { Diagnostic, Position } from '../../diagnostics/diagnostic.js';
import { badInput, collecting, InputError } from '../../diagnostics/failure.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { findManifests } from '../../io/find-files.js';
import { physicalPath } from '../../io/paths.js';
import { notFound } from '../../io/read.js';
import { type Data, listAt, textAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import { valuesFileOf } from '../../repo/job.js';
import { checkoutDoubts } from '../../repo/mirrors.js';
import { pinnedAt } from '../../repo/revisions.js';
import type { AppSource } from './source.js';

/** `$name/path`, a file of the source that has that `ref`. */
const REFERENCE = /^\$(?!\{|ARGOCD_)([^/]+)\/(.*)$/s;

/** The files that a glob matches. Ours count as there, so that the first run sees what the second will. */
function matchesOf(glob: string, context: Context): string[] {
  const isMatch = picomatch(physicalPath(glob));
  const ours = [...context.outputFolders()].map(valuesFileOf).filter((file) => isMatch(file));
  const present = collecting([], () => findManifests({ path: glob }, context.files)) ?? [];
  // Argo CD takes a folder's own files before those of its subfolders.
  const rankOf = (path: string): string => `${dirname(path).replaceAll('/', '\x01')}\0${basename(path)}`;
  const all = new Set([...present.map(physicalPath), ...ours]);
  return [...all].sort((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));
}

const entriesOf = (source: AppSource, helm: unknown): string[] =>
  listAt(helm, 'valueFiles').map((entry) =>
    String(entry).replace(/\$\{?ARGOCD_APP_(?!REVISION)\w+\}?/g, (name) => source.withBuildVariables(name)),
  );

/** The `valueFiles` of a source that this repository has by their very names. `folder` is the chart's, if that is here too. */
export function plainValueFilesOf(source: AppSource, fields: Data, folder?: string): string[] {
  const { root, context } = source.near.repository;
  return entriesOf(source, fields.helm)
    .flatMap((entry) => {
      const start = entry.startsWith('$') ? root : folder && (entry.startsWith('/') ? root : folder);
      return start ? physicalPath(join(start, entry.replace(/^\$[^/]*/, ''))) : [];
    })
    .filter((file) => context.files.kindOf(file) === 'file');
}

/** The `valueFiles` and `fileParameters` of one source. */
export class ValueFiles {
  readonly findings: Diagnostic[] = [];
  /** The top of the repository. */
  readonly root: string;
  /** The source's folder, if it is in this repository or in a mirror. */
  readonly folder?: string;
  /** The sources that have a `ref`, by that. */
  readonly referable = new Map<string, AppSource>();
  /** The top of the repository that has the folder. */
  private readonly top?: string;
  private readonly entries: string[];
  private readonly at?: Position;

  constructor(
    private readonly source: AppSource,
    private readonly helm: Data,
  ) {
    const { way, template } = source;
    const { repository } = source.near;
    this.at = template.found.at;
    this.entries = entriesOf(source, helm);
    for (const each of source.siblings) {
      const name = textAt(each.typed, 'ref');
      if (name && !this.referable.has(name)) this.referable.set(name, each);
    }
    const own = way && repository.rootFor(join(way, 'Chart.yaml'));
    const others = this.entries.flatMap((entry) => REFERENCE.exec(template.resolve(entry).text)?.[2] ?? []);
    this.root = own ?? others.map((each) => repository.rootFor(each)).find(Boolean) ?? repository.root;
    this.top = way && (source.checkout?.folder ?? own);
    this.folder = way && this.top && join(this.top, way);
  }

  private referredBy(entry: string): AppSource | undefined {
    return this.referable.get(REFERENCE.exec(entry)?.[1] ?? '');
  }

  private unread(cause: string): [] {
    this.findings.push(unreadValues(cause, this.at));
    return [];
  }

  /** The files and the folder of the checkout of which the source takes another revision, each with the doubt about an edit there. */
  pinned(): Map<string, Diagnostic> {
    const { source, root } = this;
    const { template } = source;
    const folder = textAt(source.typed, 'path');
    const pinned = new Map<string, Diagnostic>();
    const note = ({ pin }: AppSource, path: string): void => {
      if (pin) pinned.set(join(root, template.known(path)), pinnedAt(template.found, pin));
    };
    if (folder) note(source, folder);
    for (const entry of this.entries)
      note(this.referredBy(entry) ?? source, REFERENCE.exec(entry)?.[2] ?? join(folder ?? '', entry));
    return pinned;
  }

  /** Undefined for a file that lies inside a chart from elsewhere. */
  private locate(entry: string): string | undefined {
    const [, name, rest = ''] = REFERENCE.exec(entry) ?? [];
    if (name === undefined)
      return this.folder && join(entry.startsWith('/') ? (this.top ?? this.root) : this.folder, entry);
    const other = this.referable.get(name);
    if (other) return join(other.checkout?.folder ?? this.root, rest);
    const names = [...this.referable.keys()];
    const fix = names.length > 0 ? chooseFrom(name, names) : `add a source with "ref: ${name}"`;
    throw badInput(
      'unresolved-reference',
      `valueFiles lists ${entry}, and no source has "ref: ${name}"`,
      fix,
      this.at,
    );
  }

  /** The flags for `fileParameters`. */
  flags(): string[] {
    const { files, context } = this.source.near.tree;
    return listAt(this.helm, 'fileParameters').flatMap((parameter) => {
      const field = (key: string): string => this.source.template.resolve(textAt(parameter, key) ?? '').text;
      const path = this.locate(field('path'));
      if (path && files.kindOf(path) === 'file') return setFileFlags(field('name'), { path }, context);
      return this.unread(`the file ${field('path')} of fileParameters is not in this repository`);
    });
  }

  private async readEntry(typed: string, named: string[], chart?: ChartReference): Promise<ValuesText[]> {
    const { source, at } = this;
    const { tree } = source.near;
    const unread = (why: string): [] => this.unread(`the value file ${typed} ${why}`);
    // A parameter that is not known may well be an empty prefix.
    const { text: entry, isKnown } = source.template.resolve(typed);
    if (/^[a-z][\w+-]*:\/\/|\$\{?ARGOCD_/.test(entry))
      return unread('is a URL, or has a variable that only Argo CD can fill');
    const path = this.locate(entry);
    const other = this.referredBy(entry);
    if (other?.checkout) this.findings.push(...checkoutDoubts(other.checkout, tree.context, at));
    else if (other?.whose === 'theirs') return unread('is in another repository');
    else if (other?.pin) return unread(`is taken from the revision ${other.pin}, which this clone lacks`);
    if (path !== undefined) {
      const isGlob = /[*?[]/.test(entry);
      const files = isGlob ? matchesOf(path, tree.context).filter((file) => !named.includes(file)) : [path];
      const present = files.map(physicalPath).filter((file) => tree.has(file));
      if (present.length > 0) return present.map((file) => readValuesFile({ path: file }, tree));
    } else if (chart && isKnown) {
      const text = await fileOfChart(chart, entry.replace(/^\//, ''), tree.context);
      if (text !== undefined) return [{ name: entry, text }];
    }
    if (!isKnown) return unread('has a parameter in its name that is not under "vars"');
    const mayBeMissing = this.helm.ignoreMissingValueFiles === true;
    if (path !== undefined && !other) {
      if (mayBeMissing) return [];
      throw new InputError(notFound({ path, at }, "check valueFiles: its paths start at the chart's folder"));
    }
    // Only a difference from the chart's own repository can tell that a reference leads to another.
    const isElsewhere = other
      ? this.folder !== undefined && other.typed.repoURL !== source.typed.repoURL
      : !chart || !source.typed.chart;
    return isElsewhere || !mayBeMissing ? unread('is not in this repository') : [];
  }

  /** Argo CD reads a file once, and one that is named keeps its place though a glob matches it. */
  async read(chart?: ChartReference): Promise<ValuesText[]> {
    const named = this.entries
      .flatMap((entry) => collecting([], () => this.locate(this.source.template.resolve(entry).text)) ?? [])
      .map(physicalPath);
    const stack: ValuesText[] = [];
    for (const entry of this.entries) stack.push(...(await this.readEntry(entry, named, chart)));
    return stack.filter(
      ({ file }, index) => !file || stack.findIndex((each) => each.file === file) === index,
    );
  }
}
