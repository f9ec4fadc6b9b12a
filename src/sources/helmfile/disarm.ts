// helmfile has no switch for vals references, and before 1.7.1 none for hooks. So it reads copies of the repository's
// files in which those words have a suffix, which is taken off again in what it prints.

import { dirname, join, resolve } from 'node:path';
import { TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { collecting } from '../../diagnostics/failure.js';
import { askGit } from '../../io/git.js';
import { isWithin, physicalPath, workTreeOf } from '../../io/paths.js';
import { isRegularFile, MAX_FILE_BYTES, tryReadText } from '../../io/read.js';
import { walk } from '../../io/walk.js';
import type { Context } from '../../repo/context.js';

const SUFFIX = 'TolerateOff';

// Go's templates take these patterns too.
const REFERENCE = '(ref)(\\+)';
/** The events of the hooks that `build` and `template` run, where one is a whole scalar. */
const EVENT = `([\\s[,"'](?:prepare|cleanup))([\\s\\],"']|$)`;
const STATE_KEY = /^(?:releases|environments|bases|helmfiles|helmDefaults|repositories|templates):/m;

const suffixed = (text: string, pattern: string): string =>
  text.replace(new RegExp(pattern, 'g'), `$1${SUFFIX}$2`);

export const restored = (text: string): string => text.replaceAll(SUFFIX, '');

/** A letter that is typed as an escape would get past the patterns. */
const withPlainLetters = (text: string): string =>
  text.replace(
    /\\(?:x|u00|U000000)([\da-f]{2})/gi,
    (escape, code: string) => /[a-z+]/.exec(String.fromCharCode(parseInt(code, 16)))?.[0] ?? escape,
  );

function disarmedData(text: string, allowExec: boolean): string {
  const plain = withPlainLetters(text);
  const safe = suffixed(plain, REFERENCE);
  // Twice, since two events share the comma between them.
  const disarmed = allowExec || !plain.includes('hooks') ? safe : suffixed(suffixed(safe, EVENT), EVENT);
  return disarmed === plain ? text : disarmed;
}

/** The same for what a template prints, since it can put any word together. */
function filtered(template: string, allowExec: boolean): string {
  const filter = (pattern: string): string =>
    `{{ $text = regexReplaceAll ${JSON.stringify(pattern)} $text "\${1}${SUFFIX}\${2}" }}`;
  const ofHooks = allowExec ? '' : `{{ if contains "hooks" $text }}${filter(EVENT).repeat(2)}{{ end }}`;
  // helmfile refuses a file in which no line looks like a key.
  return `{{/*\nkey:\n*/}}{{ $text := ${JSON.stringify(template)} }}{{ $text = tpl $text . }}${filter(REFERENCE)}${ofHooks}{{ $text }}`;
}

/** The switch that turns `exec` off takes `readFile` with it, so a file that is named in quotes is put in its place. */
const withFilesRead = (template: string, folder: string, { files }: Context): string =>
  template.replace(TEMPLATE_ACTION, (action) =>
    action.replace(/\breadFile +"([^"\\]+)"/g, (call, name: string) => {
      const path = resolve(folder, name);
      return isRegularFile(path) ? `(print ${JSON.stringify(files.read({ path }))})` : call;
    }),
  );

function disarmedTemplate(text: string, file: string, context: Context): string {
  const { allowExec } = context;
  const template = suffixed(allowExec ? text : withFilesRead(text, dirname(file), context), REFERENCE);
  // helmfile renders each document of a helmfile by itself, and a values file as a whole.
  const parts = STATE_KEY.test(text) ? template.replaceAll('\r\n', '\n').split('\n---\n') : [template];
  return parts.map((part) => filtered(part, allowExec)).join('\n---\n');
}

export const disarmed = (file: string, text: string, context: Context): string =>
  file.endsWith('.gotmpl') ? disarmedTemplate(text, file, context) : disarmedData(text, context.allowExec);

/** All that a commit can hold, and what lies beside the helmfile. A folder among Git's files is a symlink or a submodule. */
function filesAround(folder: string, { files }: Context): string[] {
  const top = workTreeOf(folder);
  const root = top ?? (isWithin(folder, physicalPath('.')) ? physicalPath('.') : folder);
  const isSkipped = (name: string): boolean => /(?:^|\/)(?:\.git|node_modules)$/.test(name);
  const below = (path: string): string[] =>
    files.kindOf(path) === 'folder'
      ? (collecting([], () => walk(path, isSkipped).files) ?? []).map((name) => join(path, name))
      : [path];
  const listed = top && askGit(top, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  return [...new Set([folder, ...(listed ? listed.map((name) => join(root, name)) : [root])].flatMap(below))];
}

/** The files that helmfile is to read in place of those on disk. */
export const disarmedAround = (folder: string, context: Context): ReadonlyMap<string, string> =>
  context.once(['disarmed', folder], () => {
    const files = new Map<string, string>();
    for (const file of filesAround(folder, context)) {
      const text = isRegularFile(file) ? tryReadText(file, MAX_FILE_BYTES) : undefined;
      const safe = text && disarmed(file, text, context);
      if (safe && safe !== text) files.set(file, safe);
    }
    return files;
  });
