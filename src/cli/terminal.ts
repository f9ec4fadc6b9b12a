import { resolve } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import {
  formatAnnotation,
  formatDiagnostic,
  withoutControls,
  withoutWorkflowCommands,
} from '../diagnostics/format.js';
import { isWithin, posixRelative, workTreeOf } from '../io/paths.js';
import { writeStderr, writeStdout } from '../io/standard-streams.js';
import { folded } from '../reports/alike.js';

const CLEAR_LINE = '\r\x1b[K';
let showsStatus = false;

const isInActions = (): boolean => process.env.GITHUB_ACTIONS === 'true';
const forLog = (text: string): string => (isInActions() ? withoutWorkflowCommands(text) : text);

export function clearStatus(): void {
  if (showsStatus) writeStderr(CLEAR_LINE);
  showsStatus = false;
}

/** Data goes to stdout, byte for byte. */
export function print(text: string): void {
  clearStatus();
  writeStdout(text, ({ message }) => {
    say(`error: cannot write the output: ${message}\n  fix: free some space, or send it elsewhere`);
    process.exit(2);
  });
}

/** A report or a diff goes to stdout too, and often from there to a CI log. */
export const show = (text: string): void => print(forLog(text));

function sayLines(lines: readonly string[]): void {
  clearStatus();
  if (lines.length > 0) writeStderr(`${withoutControls(lines.join('\n'))}\n`);
}

/** Messages go to stderr. */
export const say = (line: string): void => sayLines([forLog(line)]);

/** GitHub places an annotation by its path from the top of the repository, whatever folder the step runs in. */
function annotationOf(diagnostic: Diagnostic): string {
  const { at } = diagnostic;
  if (!at || at.file.startsWith('<')) return formatAnnotation(diagnostic);
  const path = resolve(at.file);
  const tops = [workTreeOf(resolve()), workTreeOf(path), process.env.GITHUB_WORKSPACE];
  const top = tops.find((each) => each && isWithin(path, each));
  return formatAnnotation({ ...diagnostic, at: { ...at, file: top ? posixRelative(top, path) : at.file } });
}

/** On GitHub Actions, `annotations` are shown in the pull request too. */
export const sayFindings = (findings: readonly Diagnostic[], annotations = findings): void =>
  sayLines([
    ...folded(findings).map((each) => forLog(formatDiagnostic(each))),
    ...(isInActions() ? annotations.map(annotationOf) : []),
  ]);

export const canShowStatus = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

/** A line on a terminal, which the next one or any other output replaces. */
export function showStatus(line: string): void {
  writeStderr(CLEAR_LINE + withoutControls(line).slice(0, (process.stderr.columns || 80) - 1));
  showsStatus = true;
}
