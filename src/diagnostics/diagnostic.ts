import type { Code } from './codes.js';

/** A place in a file. Lines and columns count from 1. */
export interface Position {
  /** Relative to the current folder, unless it lies far outside it. */
  file: string;
  line: number;
  column: number;
  /** In a spec that was given as an object, which has no lines: the way there, such as `spec.components.web`. */
  path?: string;
}

export interface Diagnostic {
  severity: 'error' | 'warning' | 'notice';
  /** Stable, for programs to test. docs/diagnostics.md lists them; a later version may add more. */
  code: string;
  /** The cause. */
  message: string;
  /** What to do about it. */
  fix: string;
  at?: Position;
  component?: string;
  environment?: string | null;
}

type DiagnosticMaker = (code: Code, message: string, fix: string, at?: Position) => Diagnostic;

/** Text without the user names and passwords that its addresses hold. */
export const withoutUserinfo = (text: string): string =>
  text.replace(/(?<=\b(?:https?|oci):\/\/)[^\s/]*@/g, '');

const maker =
  (severity: Diagnostic['severity']): DiagnosticMaker =>
  (code, message, fix, at) => ({
    severity,
    code,
    message: withoutUserinfo(message),
    fix: withoutUserinfo(fix),
    ...(at && { at }),
  });

export const error = maker('error');
export const warning = maker('warning');
export const notice = maker('notice');

export const isError = (diagnostic: Diagnostic): boolean => diagnostic.severity === 'error';

export const startOf = (file: string): Position => ({ file, line: 1, column: 1 });

/** Drops repeats, such as one mistake met in each environment. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const byText = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    const { code, message, fix, at, component } = diagnostic;
    const key = JSON.stringify([code, message, fix, at, component]);
    const twin = byText.get(key);
    const inSeveral = twin !== undefined && twin.environment !== diagnostic.environment;
    byText.set(key, inSeveral ? { ...twin, environment: null } : diagnostic);
  }
  return [...byText.values()];
}
