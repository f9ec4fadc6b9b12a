import type { Progress } from '../commands/run.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { formatAnnotation, formatDiagnostic, withoutControls } from '../diagnostics/format.js';

const CLEAR_LINE = '\r\x1b[K';
let showsProgress = false;

/** A closed pipe, as after `| head`, is the reader's choice and no error. */
function writeTo(stream: NodeJS.WriteStream, text: string): void {
  if (stream.listenerCount('error') === 0) {
    stream.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      if (code === 'EPIPE' || stream === process.stderr) return;
      say(`error: cannot write the output: ${message}\n  fix: free some space, or send it elsewhere`);
      process.exit(2);
    });
  }
  stream.write(text);
}

export function clearProgress(): void {
  if (showsProgress) writeTo(process.stderr, CLEAR_LINE);
  showsProgress = false;
}

/** Data goes to stdout. */
export function print(text: string): void {
  clearProgress();
  writeTo(process.stdout, text);
}

/** Messages go to stderr. */
export function say(line: string): void {
  clearProgress();
  writeTo(process.stderr, `${withoutControls(line)}\n`);
}

export function sayFindings(findings: readonly Diagnostic[]): void {
  const annotate = process.env.GITHUB_ACTIONS === 'true';
  const lines = findings.flatMap((each) => [
    formatDiagnostic(each),
    ...(annotate ? [formatAnnotation(each)] : []),
  ]);
  if (lines.length > 0) say(lines.join('\n'));
}

export function showProgress({ done, total, active }: Progress): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  const line = `[${done}/${total}] ${active.join(', ')}`;
  writeTo(process.stderr, CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  showsProgress = true;
}
