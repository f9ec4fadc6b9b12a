import { basename, join } from 'node:path';
import Handlebars from 'handlebars';
import { startOf } from '../diagnostics/diagnostic.js';
import { badInput, InputError } from '../diagnostics/failure.js';
import type { Files } from './files.js';
import { showPath } from './paths.js';
import { kindOf, notFound, type Located } from './read.js';
import { usesOf, type TemplateUse } from './template-variables.js';
import { walk } from './walk.js';

export interface CompiledTemplate {
  file: string;
  /** Absent where it was compiled ahead of time. */
  uses?: TemplateUse[];
  render(context: object, options: Handlebars.RuntimeOptions): string;
}

/** The output is YAML, not HTML. */
export const COMPILE_OPTIONS = { noEscape: true };

/** The `.hbs` files of a folder, by their names without that ending. */
export function compileTemplates(folder: Located, files: Files): Map<string, CompiledTemplate> {
  if (kindOf(folder.path) !== 'folder') throw new InputError(notFound(folder));
  files.dependOn(folder.path);
  const names = walk(folder.path, (name) => !name.endsWith('.hbs')).files;
  return new Map(
    names.map((name) => {
      const path = join(folder.path, name);
      const file = showPath(path);
      const text = files
        .read({ path })
        .replace(/^\uFEFF/, '')
        .replaceAll('\r\n', '\n')
        // Handlebars drops the line break after a partial, and counts on the partial's own.
        .replace(/(?<=.)$/, '\n');
      try {
        const program = Handlebars.parse(text);
        return [
          basename(name, '.hbs'),
          { file, uses: usesOf(program), render: Handlebars.compile(program, COMPILE_OPTIONS) },
        ];
      } catch (failure) {
        const { message } = failure as Error;
        const at = { ...startOf(file), line: Number(/(?:line | - )(\d+)/.exec(message)?.[1] ?? 1) };
        throw badInput('bad-template', message, 'correct the Handlebars syntax', at);
      }
    }),
  );
}
