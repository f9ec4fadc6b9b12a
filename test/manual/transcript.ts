import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { bin, project } from '../support/project.js';
import { root } from '../support/tools.js';

export const FENCED = /^```(.*)\n([^]*?)^```$/gm;
const PROMPT = /^\$ (.*)$/gm;

/** A shell at the top of a clone that has the examples. Its PATH starts with tolerate and these programs. */
export function terminal(programs, systemPath = process.env.PATH) {
  const home = project({
    '.gitconfig': '[user]\nname = Reader\nemail = reader@example.com\n',
    'clone/.git/HEAD': 'ref: refs/heads/main\n',
  });
  const filter = (path) => basename(path) !== 'generated';
  cpSync(join(root, 'examples'), home.path('clone/examples'), { recursive: true, filter });
  mkdirSync(home.path('bin'));
  symlinkSync(bin, home.path('bin/tolerate'));
  for (const program of [process.execPath, ...programs])
    symlinkSync(program, home.path(`bin/${basename(program)}`));
  const env = {
    PATH: home.path('bin') + delimiter + systemPath,
    HOME: home.dir,
    KUBECONFIG: process.env.KUBECONFIG,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  let cwd = home.path('clone');
  return {
    path: (name) => join(cwd, name),
    /** The folder that a command ends in is where the next one starts. */
    run(command) {
      const script = `exec 2>&1\n${command}\nstatus=$?; printf %s "$PWD" >&3; exit $status`;
      const stdio = ['ignore', 'pipe', 'inherit', 'pipe'];
      const { status, output } = spawnSync('/bin/sh', ['-c', script], { cwd, env, stdio, encoding: 'utf8' });
      cwd = output[3];
      return { status, printed: output[1] };
    },
  };
}

/** Applies lines that start with "+", "-" or a space. With only "+" lines, they go at the end. */
function edited(text, diff) {
  const without = (sign) => diff.replace(new RegExp(`^[${sign}].*\n`, 'gm'), '').replace(/^./gm, '');
  const [before, after] = [without('+'), without('-')];
  if (before === '') return text + after;
  const parts = text.split(before);
  if (parts.length !== 2) throw new Error(`These lines must be in the file once:\n${before}`);
  return parts.join(after);
}

export const hasTranscript = (page) => [...page.matchAll(FENCED)].some(([, , body]) => body.startsWith('$ '));

/**
 * Follows a page as a reader would, and returns it with what its commands really print.
 *
 * - In a block that starts with "$ ", each such line is run, and the rest is its output.
 * - A block that opens with ```yaml file=NAME is saved as that file, and ```diff file=NAME edits it.
 */
export function replay(page, shell) {
  function transcribe([line, command]) {
    const { status, printed } = shell.run(command);
    return `${line}\n${printed}${status === 0 ? '' : `(exit code ${status})\n`}`;
  }

  return page.replace(FENCED, (block, info, body) => {
    const [language, name] = info.split(' file=');
    if (name) {
      const file = shell.path(name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, language === 'diff' ? edited(readFileSync(file, 'utf8'), body) : body);
      return block;
    }
    if (!body.startsWith('$ ')) return block;
    return `\`\`\`${info}\n${[...body.matchAll(PROMPT)].map(transcribe).join('')}\`\`\``;
  });
}
