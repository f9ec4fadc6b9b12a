import type { Target } from '../spec/model.js';

function pathsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  if ('path' in value && typeof value.path === 'string') return [value.path];
  return Object.values(value).flatMap(pathsIn);
}

/** The files, folders and globs that a spec gives a target as its source and its values, whatever the source. */
export const namedPaths = ({ source, helm }: Target): string[] => pathsIn([source, helm.values]);
