import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { basename } from 'node:path';

/** Helm may reach us through a wrapper script, npx and its shell. */
const MAX_GENERATIONS = 4;

function processAt(pid: number): { name: string; parent: number } | undefined {
  try {
    const { name = '', parent } =
      (process.platform === 'linux'
        ? /\((?<name>.*)\) \S (?<parent>\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))
        : /(?<parent>\d+) (?<name>.*)/.exec(
            execFileSync('ps', ['-o', 'ppid=,comm=', '-p', String(pid)], { stdio: 'pipe' }).toString(),
          )
      )?.groups ?? {};
    return { name: basename(name), parent: Number(parent) };
  } catch {
    return undefined;
  }
}

/** The id of the helm process that runs us. Helm 3 gives a post-renderer no other sign of itself. */
export function callingHelm(): number | undefined {
  let pid = process.ppid;
  for (let generation = 0; generation < MAX_GENERATIONS; generation++) {
    const found = processAt(pid);
    if (!found) break;
    if (/^helm(?!file)/.test(found.name)) return pid;
    pid = found.parent;
  }
  return undefined;
}

/** A regular file is left alone: helm writes to it at an offset of its own, over whatever we add. */
function appendToStream(path: string, text: string): boolean {
  try {
    if (statSync(path).isFile()) return false;
    const stream = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    try {
      writeSync(stream, text);
    } finally {
      closeSync(stream);
    }
    return true;
  } catch {
    return false;
  }
}

/** Shows a message where helm shows its own, or else on the terminal. With neither, it is lost. */
export function writeBesideHelm(helm: number, text: string): void {
  if (!appendToStream(`/proc/${helm}/fd/2`, text)) appendToStream('/dev/tty', text);
}
