import { expect, it } from 'vitest';
import { bin, project } from '../support/project.js';

it.each([
  [[], 'name a command'],
  [['genrate'], 'Did you mean generate?'],
  [['generate'], 'tolerate.yaml does not exist'],
  [['generate', '--chek'], 'chek'],
  [['generate', '--check', '--stdout'], 'mutually exclusive'],
  [['generate', '--env'], 'env'],
  [['explain', '--format', 'xml'], 'markdown'],
])('exits 2 for %j, with the cause and a fix', (args, cause) => {
  const { status, stdout, stderr } = project().run(args);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(cause);
  expect(stderr).toMatch(/^error: .*\n {2}fix: .*\n$/s);
});

it.each(['generate', 'verify', 'explain', 'sets'])('has help with examples for %s', (command) => {
  expect(project().run([command, '--help']).stdout).toMatch(new RegExp(`Examples:\n +tolerate ${command}`));
});

it.each([
  ['gen', 'generate'],
  ['generate --ch', '--check'],
])('completes "%s" in bash', (typed, completed) => {
  const script = `
    tolerate() { "$NODE" "$BIN" "$@"; }
    source <(tolerate completion)
    COMP_WORDS=(tolerate ${typed})
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    $(complete -p tolerate | sed 's/.*-F //; s/ .*//')
    echo "\${COMPREPLY[@]}"`;
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN: bin, SHELL: '/bin/bash' };
  expect(project().exec('bash', ['-c', script], { env })).toBe(`${completed}\n`);
});
