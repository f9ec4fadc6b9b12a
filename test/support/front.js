import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * A script in `folder` that becomes the real tool. Many calls only ask for the version, which takes as long as a
 * render does, so the script repeats the answer that the tool gave at the start of this run.
 */
export function frontOf(tool, question, folder) {
  const answer = execFileSync(tool, question.split(' '), { encoding: 'utf8' });
  const script = [
    '#!/bin/sh',
    `if [ "$*" = '${question}' ]; then printf %s ${quoted(answer)}; else exec ${quoted(tool)} "$@"; fi`,
  ];
  const file = join(folder, basename(tool));
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, `${script.join('\n')}\n`, { mode: 0o755 });
  return file;
}
