import { resolve } from 'node:path';
import type { Code } from '../diagnostics/codes.js';
import { type Diagnostic, error, type Position } from '../diagnostics/diagnostic.js';
import { chooseFrom } from '../diagnostics/suggest.js';
import type { Path } from '../kube/path.js';
import type { Labels } from '../kube/toleration.js';
import type { LocatedYaml } from '../yaml/located.js';
import type { FileReference } from './model.js';

/** A place in a file being read, and the list in which its problems are collected. */
export class Cursor {
  constructor(
    private readonly yaml: Pick<LocatedYaml, 'at' | 'keyAt'>,
    readonly diagnostics: Diagnostic[],
    readonly folder: string,
    readonly path: Path = [],
  ) {}

  in(...steps: Path): Cursor {
    return new Cursor(this.yaml, this.diagnostics, this.folder, [...this.path, ...steps]);
  }

  get at(): Position {
    return this.yaml.at(this.path);
  }

  get keyAt(): Position {
    return this.yaml.keyAt(this.path);
  }

  fail(code: Code, message: string, fix: string, at = this.at): undefined {
    this.diagnostics.push(error(code, message, fix, at));
  }

  /** What a name that is typed here stands for. */
  lookUp<T>(
    noun: 'set' | 'pool' | 'component' | 'environment',
    defined: ReadonlyMap<string, T>,
    name: string,
    environment?: string,
  ): T | undefined {
    if (defined.has(name)) return defined.get(name);
    const fix = defined.size > 0 ? chooseFrom(name, [...defined.keys()]) : `define it under "${noun}s"`;
    const where = environment ? ` in environment ${environment}` : '';
    return this.fail('invalid-value', `there is no ${noun} named "${name}"${where}`, fix);
  }

  file(typed: string): FileReference {
    return { path: resolve(this.folder, typed), at: this.at };
  }

  /** Reads each item of a list, or a lone value typed in place of one. Items that fail are left out. */
  items<T, Read>(
    list: OneOrMany<T> | undefined,
    read: (item: T, cursor: Cursor) => Read | undefined,
  ): Read[] {
    const items = [list ?? []].flat() as (T | undefined)[];
    return items
      .map((item, index) => (item === undefined ? undefined : read(item, this.in(index))))
      .filter((each) => each !== undefined);
  }
}

export const labelsOf = (typed: Named<string> | undefined): Labels =>
  Object.fromEntries(Object.entries(typed ?? {}).map(([key, value]) => [key, value ?? '']));

export type OneOrMany<T> = T | (T | undefined)[] | null;

export type Named<T> = Record<string, T | null | undefined> | null;
