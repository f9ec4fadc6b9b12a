import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { InputError, TolerateError, ToolError } from '../diagnostics/failure.js';
import { showPath } from '../io/paths.js';
import { ChangedMeanwhile } from '../io/writer.js';
import { mergeConflictIn } from '../yaml/syntax-error.js';
import { Context } from './context.js';
import { maskQuotes } from './secrets.js';

/** The context of one command. */
export class Workspace extends Context {
  /** A tool says only that a file is not valid, where a merge has left its markers there. */
  private conflicts(): Diagnostic[] {
    return [...this.files.inputs]
      .filter((path) => /\.(?:ya?ml|json|gotmpl|tpl)$/.test(path))
      .flatMap(
        (path) => mergeConflictIn({ text: this.files.peek(path) ?? '', file: showPath(path), line: 1 }) ?? [],
      );
  }

  /** Does a command's work and cleans up. No message that comes of it quotes a secret. */
  async perform<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      const result = await work();
      maskQuotes(Object.values(result ?? {}).flat(), this.files);
      return result;
    } catch (failure) {
      if (!(failure instanceof TolerateError) || failure instanceof ChangedMeanwhile) throw failure;
      const conflicts = failure instanceof ToolError ? this.conflicts() : [];
      if (conflicts.length > 0) throw new InputError(conflicts);
      maskQuotes(failure.diagnostics, this.files);
      throw new (failure instanceof ToolError ? ToolError : InputError)(failure.diagnostics);
    } finally {
      for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    }
  }
}
