import { dirname, join } from 'node:path';
import { collecting, InputError } from '../diagnostics/failure.js';
import { listRepo, type RepoFiles } from './listing.js';
import { physicalPath, withAncestors } from './paths.js';
import { kindOf, notFound, readText, type Located } from './read.js';

const MAX_PEEK_BYTES = 32 * 2 ** 20;

/** What has been read from the disk. Each file is read once, so that a run sees one state of it. */
class Disk {
  readonly inputs = new Set<string>();
  readonly texts = new Map<string, string>();
  readonly listings = new Map<string, RepoFiles>();
  readonly physical = new Map<string, string>();
  /** The regular files of the listings, which need no further look. */
  readonly listed = new Set<string>();
}

/** A physical path, and its new text. Null takes the file away. */
export type Change = readonly [path: string, text: string | null];

/** The files as they are on disk, or as they would be after some changes. Paths are absolute. */
export class Files {
  private readonly changes: ReadonlyMap<string, string | null>;
  private readonly newFolders: ReadonlySet<string>;

  constructor(
    changes: Iterable<Change> = [],
    private readonly below?: Files,
    private readonly disk = new Disk(),
  ) {
    this.changes = new Map(changes);
    const written = [...this.changes].filter(([, text]) => text !== null);
    this.newFolders = withAncestors(written.map(([path]) => dirname(path)));
  }

  with(changes: Iterable<Change>): Files {
    const laid = new Files(changes, this, this.disk);
    return laid.changes.size > 0 ? laid : this;
  }

  get onDisk(): Files {
    return this.below?.onDisk ?? this;
  }

  /** The files and folders on disk that the run depends on. */
  get inputs(): ReadonlySet<string> {
    return this.disk.inputs;
  }

  dependOn(path: string): void {
    this.disk.inputs.add(path);
  }

  /** Where a path leads once its symlinks are followed. */
  physical(path: string): string {
    if (this.disk.listed.has(path)) return path;
    if (!this.disk.physical.has(path)) this.disk.physical.set(path, physicalPath(path));
    return this.disk.physical.get(path) as string;
  }

  /** Undefined where the file is as on disk. */
  changeAt(path: string): string | null | undefined {
    const own = this.below && this.changes.get(this.physical(path));
    return own === undefined ? this.below?.changeAt(path) : own;
  }

  /** The changes in or below a physical folder. */
  changesIn(folder: string): Change[] {
    const own = [...this.changes].filter(([path]) => path.startsWith(join(folder, '/')));
    return [...new Map([...(this.below?.changesIn(folder) ?? []), ...own])];
  }

  kindOf(path: string): 'file' | 'folder' | undefined {
    if (!this.below) return this.disk.listed.has(path) ? 'file' : kindOf(path);
    const own = this.changes.get(this.physical(path));
    if (own !== undefined) return own === null ? undefined : 'file';
    return this.newFolders.has(this.physical(path)) ? 'folder' : this.below.kindOf(path);
  }

  private text(file: Located, limit?: number): string {
    const changed = this.changeAt(file.path);
    if (changed === null) throw new InputError(notFound(file));
    if (changed !== undefined) return changed;
    const text = this.disk.texts.get(file.path) ?? readText(file, limit);
    this.disk.texts.set(file.path, text);
    return text;
  }

  /** Reads a file that the result depends on. */
  read(file: Located, limit?: number): string {
    const text = this.text(file, limit);
    if (this.changeAt(file.path) === undefined) this.dependOn(file.path);
    return text;
  }

  /** Looks into a file, which is no input for that. Undefined where it is missing, too large or not text. */
  peek(path: string, limit = MAX_PEEK_BYTES): string | undefined {
    return collecting([], () => this.text({ path }, limit));
  }

  /** What Git would commit below a physical folder, as the disk has it. */
  list(folder: string): RepoFiles {
    const listing = this.disk.listings.get(folder) ?? listRepo(folder);
    if (!this.disk.listings.has(folder))
      for (const name of listing.files) this.disk.listed.add(`${folder}/${name}`);
    this.disk.listings.set(folder, listing);
    return listing;
  }
}
