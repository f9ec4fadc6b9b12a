import { join } from 'node:path';
import { objectsOf, tools } from '../../support/project.js';

export const keysOf = (objects, name = 'web') =>
  (objects.find(({ metadata }) => metadata.name === name).spec.template.spec.tolerations ?? []).map(
    ({ key }) => key,
  );

export const git = (p, ...words) =>
  p.exec('git', [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'protocol.file.allow=always',
    ...words,
  ]);

export function commit(p, folder = '.') {
  for (const words of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'All'],
  ])
    git(p, '-C', folder, ...words);
  return p;
}

export const fluxBuild = (p, path, file) =>
  objectsOf(
    p.exec(tools.flux, [
      'build',
      'kustomization',
      'apps',
      '--path',
      path,
      '--kustomization-file',
      file,
      '--dry-run',
    ]),
  );

const preload = `--require ${JSON.stringify(join(import.meta.dirname, '../../io/fail-nth-write.cjs'))}`;

/** Runs `generate`, and kills it before it changes its nth file. */
export const killedAt = (p, nth) =>
  p.run(['generate'], { env: { NODE_OPTIONS: preload, FAULT: `stop:${nth}` } });
