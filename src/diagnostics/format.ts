import type { Diagnostic, Position } from './diagnostic.js';

export const formatPosition = ({ file, line, column, path }: Position): string =>
  path ?? `${file}:${line}:${column}`;

/** Users' text must not drive the terminal. */
export const withoutControls = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);

/**
 * GitHub's runner obeys a line that starts with `::` after any indentation, and `##[` anywhere in one. The
 * escapes are JSON's, so that a JSON report keeps its meaning.
 */
export const withoutWorkflowCommands = (text: string): string =>
  text.replace(/^([^\S\r\n]*):(?=:.*::)/gm, '$1\\u003a').replaceAll('##[', '#\\u0023[');

export function subject({ component, environment }: Diagnostic): string {
  if (component === undefined) return '';
  return environment ? `${environment}/${component}: ` : `${component}: `;
}

/** The message, and where it was met if that was more than once. */
function causeOf({ message, environments = [], deployers = [] }: Diagnostic): string {
  const met = (names: string[], noun: string): string[] =>
    names.length > 1 ? [`met in ${count(names.length, noun)}: ${listed(names, 3)}`] : [];
  return [message.trimEnd(), ...met(environments, 'environment'), ...met(deployers, 'deployer')].join('\n');
}

const hanging = (text: string): string => text.trimEnd().replaceAll('\n', '\n    ');

/** Plain where that is safe inside braces. JSON is YAML too. */
function flow(value: string | object): string {
  if (typeof value === 'string') return /^[a-z][\w./-]*$/i.test(value) ? value : JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, each]) => `${key}: ${flow(each)}`);
  return `{${pairs.join(', ')}}`;
}

const acceptLine = ({ accept }: Diagnostic): string =>
  accept ? `\n  or, if it is safe, add under "accept": - ${flow({ ...accept, because: 'say why' })}` : '';

export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { severity, fix, at } = diagnostic;
  const place = at ? `${formatPosition(at)}: ` : '';
  const text = `${place}${severity}: ${subject(diagnostic)}${hanging(causeOf(diagnostic))}\n  fix: ${hanging(fix)}${acceptLine(diagnostic)}`;
  return withoutControls(text);
}

/** A workflow command that GitHub Actions shows beside the line. */
export function formatAnnotation(diagnostic: Diagnostic): string {
  const { severity, code, fix, at } = diagnostic;
  const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);
  const place = at ? `file=${property(at.file)},line=${at.line},col=${at.column},` : '';
  return `::${severity} ${place}title=${code}::${data(`${subject(diagnostic)}${causeOf(diagnostic)}\nfix: ${fix}${acceptLine(diagnostic)}`)}`;
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

/** Names for a message, cut short where there are many. */
export function listed(names: readonly string[], most = 20): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? `, and ${rest} more` : '');
}

/** A command for a person to paste into a shell. */
export const shellLine = (words: readonly string[]): string =>
  words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
