import { distinct, error, isError, type Diagnostic } from './diagnostic.js';
import { formatDiagnostic } from './format.js';

/** A run that could not finish, with every reason found. Anything else that is thrown is a bug. */
export abstract class TolerateError extends Error {
  abstract readonly exitCode: 2 | 3;
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic | readonly Diagnostic[]) {
    const all = distinct([diagnostics].flat());
    super(all.map((diagnostic) => formatDiagnostic(diagnostic)).join('\n'));
    this.diagnostics = all;
  }
}

/** Bad input or usage. */
export class InputError extends TolerateError {
  override readonly name = 'InputError';
  readonly exitCode = 2;
}

/** helm, kustomize or helmfile is missing or failed. */
export class ToolError extends TolerateError {
  override readonly name = 'ToolError';
  readonly exitCode = 3;
}

export const badInput = (...parts: Parameters<typeof error>): InputError => new InputError(error(...parts));

export const toolFailure = (...parts: Parameters<typeof error>): ToolError => new ToolError(error(...parts));

export function throwOnErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(isError)) throw new InputError(diagnostics.filter(isError));
}

/** Runs a step and keeps its input errors in `sink`, so that the user gets all of them at once. */
export function collecting<T>(sink: Diagnostic[], step: () => T): T | undefined {
  try {
    return step();
  } catch (failure) {
    if (!(failure instanceof InputError)) throw failure;
    sink.push(...failure.diagnostics);
    return undefined;
  }
}

/** The result of a step, or undefined where it fails and the cause is of no interest. */
export function tried<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** Like `Promise.all`, but waits for every step and throws their diagnostics together. */
export async function allOrFail<T>(steps: readonly Promise<T>[]): Promise<T[]> {
  const values: T[] = [];
  const failures: TolerateError[] = [];
  for (const result of await Promise.allSettled(steps)) {
    if (result.status === 'fulfilled') values.push(result.value);
    else if (result.reason instanceof TolerateError) failures.push(result.reason);
    else throw result.reason;
  }
  throwAll(failures);
  return values;
}

/** Throws several failures as one, if there are any. `more` are other errors of the same run. */
export function throwAll(failures: readonly TolerateError[], more: readonly Diagnostic[] = []): void {
  if (failures.length === 0) return;
  const Failure = failures.some((failure) => failure instanceof InputError) ? InputError : ToolError;
  throw new Failure([...failures.flatMap((failure) => failure.diagnostics), ...more]);
}

export const isToolMissing = (failure: unknown): boolean =>
  failure instanceof TolerateError && failure.diagnostics.some(({ code }) => code === 'tool-missing');
