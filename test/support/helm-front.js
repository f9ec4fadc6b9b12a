import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * A script in `folder` that becomes the real helm. Half of all calls only ask for the version, which takes helm as long
 * as a render does, so the script repeats the answer that helm gave at the start of this run.
 */
export function frontOf(helm, folder) {
  const version = execFileSync(helm, ['version', '--short'], { encoding: 'utf8' });
  const script = [
    '#!/bin/sh',
    `if [ "$*" = 'version --short' ]; then printf %s ${quoted(version)}; else exec ${quoted(helm)} "$@"; fi`,
  ];
  mkdirSync(folder);
  writeFileSync(join(folder, 'helm'), `${script.join('\n')}\n`, { mode: 0o755 });
  return join(folder, 'helm');
}
