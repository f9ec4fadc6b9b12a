import { fileURLToPath } from 'node:url';
import { Files } from './files.js';
import { compileTemplates, type CompiledTemplate } from './templates.js';

/** The bundle replaces this module with the same templates, precompiled. */
export const builtInTemplates: Map<string, CompiledTemplate> = compileTemplates(
  { path: fileURLToPath(new URL('../../templates', import.meta.url)) },
  new Files(),
);
