import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { tried } from '../diagnostics/failure.js';

/** With `/` between its parts, as generated files and globs spell a path. */
export const posixRelative = (from: string, to: string): string =>
  relative(from, to).replaceAll(sep, '/') || '.';

/** A path as messages show it. */
export function showPath(file: string): string {
  const near = posixRelative(process.cwd(), file);
  return near.startsWith('../../../') ? file : near;
}

/** Whether `file` is `folder` or lies below it. */
export function isWithin(file: string, folder: string): boolean {
  if (file.startsWith(folder + sep) && !file.includes('..')) return true;
  const way = relative(folder, file);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Follows symlinks as far as the path exists. */
export function physicalPath(file: string): string {
  // To ask is far cheaper than to fail. It still fails for a pipe, and for what has just gone.
  const real = existsSync(file) && tried(() => realpathSync.native(file));
  if (real) return real;
  return dirname(file) === file ? file : join(physicalPath(dirname(file)), basename(file));
}

/** The way from one folder to a path, as a program takes it that resolves symlinks first. */
export const wayFrom = (folder: string, to: string): string =>
  posixRelative(physicalPath(folder), physicalPath(to));

/** The top of the git work tree that holds a path. */
export function workTreeOf(path: string): string | undefined {
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? undefined : workTreeOf(dirname(path));
}

/** A path, and each folder above it. For a relative path the last is `.`. */
export const ancestorsOf = (path: string): string[] =>
  dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];

export function withAncestors(paths: Iterable<string>): Set<string> {
  const all = new Set(paths);
  for (const path of all) all.add(dirname(path));
  return all;
}
