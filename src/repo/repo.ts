import { join, posix } from 'node:path';
import { collecting } from '../diagnostics/failure.js';
import type { Files } from '../io/files.js';
import { LEDGER, readLedger } from '../io/ledger.js';
import { isWithin, physicalPath, posixRelative, workTreeOf } from '../io/paths.js';
import { kindOf, namesIn } from '../io/read.js';
import { listRepo } from '../io/repo-files.js';
import type { Reason } from './scan/candidate.js';
import type { Context } from './workspace.js';

const MAX_BYTES = 32 * 2 ** 20;
const WANTED = /^[^.].*\.(?:ya?ml|json|gotmpl|tgz)$|^Kustomization$/i;
const PROGRAM = /\.(?:jsonnet|tf|tofu)$/;

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/'))) || '.';
export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const below = (folder: string, path: string): string =>
  folder !== '.' && /^\w[^/]*$/.test(path)
    ? `${folder}/${path}`
    : posix.join(folder, path).replace(/(?<=.)\/$/, '');
export const isBelow = (path: string, folder: string): boolean =>
  folder === '.' ? !path.startsWith('../') : path.startsWith(`${folder}/`);

/** The folders that hold a path, nearest first. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let folder = path; folder !== '.';) folders.push((folder = folderOf(folder)));
  return folders;
}

export function addTo<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** The files of a folder that may describe workloads, and the record of what was passed over. */
export class Repo {
  /** Without those that tolerate wrote. */
  readonly files: ReadonlySet<string>;
  /** Those in a language that is not read: jsonnet and Terraform. */
  readonly programs: readonly string[];
  readonly hiddenFolders: readonly string[];
  readonly generated = new Set<string>();
  /** The output folders of a spec that is being added to. */
  readonly reserved = new Set<string>();

  readonly passedOver = new Map<string, Reason>();
  private readonly texts = new Map<string, string | undefined>();
  /** The way from the top of the work tree, from which Flux and Argo CD count paths. */
  private readonly prefix: string;

  /** `root` is a physical path. */
  constructor(
    readonly root: string,
    private readonly all: Files,
  ) {
    const { files, links, unreadable, hiddenFolders } = listRepo(
      root,
      (name) => WANTED.test(name) || PROGRAM.test(name),
    );
    const own = new Set(files.filter((file) => WANTED.test(nameOf(file))));
    this.files = own;
    this.hiddenFolders = hiddenFolders;
    this.programs = files.filter((file) => PROGRAM.test(file));
    this.prefix = posixRelative(workTreeOf(root) ?? root, root);
    for (const folder of unreadable) this.passOver(folder, 'unreadable');
    for (const link of links) {
      const mayHoldObjects = WANTED.test(link) || kindOf(join(root, link)) === 'folder';
      if (mayHoldObjects && !isWithin(physicalPath(join(root, link)), root)) this.passOver(link, 'link');
    }
    for (const folder of files.filter((path) => nameOf(path) === LEDGER).map(folderOf)) {
      this.generated.add(folder);
      this.passOver(folder, 'generated');
      for (const file of collecting([], () => readLedger(join(root, folder)))?.files ?? [])
        own.delete(below(folder, file));
    }
  }

  /** The first reason given for a path stands. */
  passOver(path: string, reason: Reason): undefined {
    if (!this.passedOver.has(path)) this.passedOver.set(path, reason);
  }

  read(file: string): string | undefined {
    if (!this.texts.has(file)) {
      const path = `${this.root}/${file}`;
      const text = this.all.peek(path, MAX_BYTES);
      this.texts.set(file, text ?? this.passOver(file, 'unreadable'));
    }
    return this.texts.get(file);
  }

  /** Whether a folder has a subfolder, or a file of interest that is not among `files`. */
  holdsMore(folder: string): boolean {
    return namesIn(join(this.root, folder))
      .map((name) => below(folder, name))
      .some((path) => !this.files.has(path) && (WANTED.test(nameOf(path)) || this.kindOf(path) === 'folder'));
  }

  /** Frees a text that is not likely to be read again. */
  forget(file: string): void {
    this.texts.delete(file);
  }

  kindOf(path: string): 'file' | 'folder' | undefined {
    return this.files.has(path) ? 'file' : kindOf(join(this.root, path));
  }

  /** A physical path, as one from the root. */
  relative(path: string): string {
    return path.startsWith(`${this.root}/`)
      ? path.slice(this.root.length + 1)
      : posixRelative(this.root, path);
  }

  /** Where a path leads once its symlinks are followed. */
  physical(path: string): string {
    return posixRelative(this.root, physicalPath(join(this.root, path)));
  }

  /** A path that counts from the top of the repository. */
  fromTop(path: string): string {
    const plain = below('.', path.replace(/^\/+/, ''));
    if (plain === this.prefix) return '.';
    return this.prefix !== '.' && isBelow(plain, this.prefix) ? plain.slice(this.prefix.length + 1) : plain;
  }

  /** What a folder is called, the scanned one included. */
  titleOf(folder: string): string {
    return nameOf(folder === '.' ? this.root : folder);
  }
}

/** A folder is listed once in a run. */
export const repoAt = (root: string, context: Context): Repo =>
  context.once(['repo', root], () => new Repo(root, context.files));
