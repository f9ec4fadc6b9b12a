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
  /** Set where it keeps pods from being proved: what was not read. */
  doubt?: string;
  /** With `doubt`: the one workload that it is about, or null for pods that have no row of their own. Default: all. */
  workload?: string | null;
  /** The object that such pods come from. */
  object?: { group: string; kind: string; namespace: string | null; name: string | null };
  /** What those pods have, where that can be read. Once it is what the spec asks for, the finding goes. */
  placements?: Record<string, unknown>[];
  /** A policy for this namespace settles it. Where that is empty, any policy does. */
  policyFor?: string;
  /** `generate` leaves the component as it is, until this is mended or accepted. */
  holds?: true;
  /** The entry under `accept` that would settle it, without its `because`. */
  accept?: { code: string; match?: { kind: string; name?: string }; path?: string; component?: string };
  /** The kinds or the fields that it is about, where it is about several. */
  subjects?: string[];
  /** With the code `passed-over`, a word for the cause. */
  reason?: string;
  component?: string;
  environment?: string | null;
  /** Set where it was met in several environments. `environment` is then null. */
  environments?: string[];
  /** The deployers in which it was met. The text and the place are those of the first. */
  deployers?: string[];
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

/** Marks a finding as one that keeps pods from being proved. */
export const asDoubt = (finding: Diagnostic, doubt = finding.message): Diagnostic => ({
  ...finding,
  doubt: withoutUserinfo(doubt),
});

/** Marks a finding as one about pods that are in no row, and so get one that says "not checked". */
export const asGap = (finding: Diagnostic, object?: Diagnostic['object']): Diagnostic => ({
  ...asDoubt(finding),
  workload: null,
  ...(object && { object }),
});

/** Marks a finding as a harm that writing may do. */
export const holding = (finding: Diagnostic): Diagnostic => ({ ...finding, holds: true });

export const isError = (diagnostic: Diagnostic): boolean => diagnostic.severity === 'error';

export const startOf = (file: string): Position => ({ file, line: 1, column: 1 });

/** A diagnostic that was met in a deployer, which its text may name. The same in others is then said once. */
export const metIn = (deployer: { name: string } | undefined, diagnostic: Diagnostic): Diagnostic =>
  deployer ? { ...diagnostic, deployers: [deployer.name] } : diagnostic;

export function keyOfDiagnostic({ code, message, fix, at, component, deployers }: Diagnostic): string {
  const name = deployers?.[0];
  const isNamed = name !== undefined && message.includes(name);
  const texts = [message, fix].map((text) => (isNamed ? text.replaceAll(name, '') : text));
  return JSON.stringify([code, texts, isNamed || at, component]);
}

function merged(first: Diagnostic, second: Diagnostic): Diagnostic {
  const both = [first, second];
  const environments = [...new Set(both.flatMap((each) => each.environments ?? each.environment ?? []))];
  const deployers = [...new Set(both.flatMap((each) => each.deployers ?? []))];
  return {
    ...first,
    ...(first.environment !== second.environment && { environment: null }),
    ...(environments.length > 1 && { environments }),
    ...(deployers.length > 0 && { deployers }),
  };
}

/** Merges repeats, such as one mistake met in each environment or deployer. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const byText = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    const key = keyOfDiagnostic(diagnostic);
    const twin = byText.get(key);
    byText.set(key, twin ? merged(twin, diagnostic) : diagnostic);
  }
  return [...byText.values()];
}
