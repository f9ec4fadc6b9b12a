import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { runInThread } from './command-thread.js';
import { root } from './tools.js';

/** Paths of the real programs. Guard a test with `it.skipIf(!tools.kustomize)`. */
export const tools = JSON.parse(process.env.TEST_TOOLS);
export const helms = [
  { major: 3, helm: tools.helm3 },
  { major: 4, helm: tools.helm4 },
];
export const bin = join(root, 'dist/tolerate.cjs');

/** Removes the indentation that a template literal has from the code around it. */
export function dedent(text) {
  if (!text.startsWith('\n')) return text;
  const indent = /^\n+( *)/.exec(text)[1];
  return text.replaceAll(`\n${indent}`, '\n').slice(1).replace(/ +$/, '');
}

/** The objects of a stream, read as Go reads YAML. */
export const objectsOf = (text) =>
  parseAllDocuments(text, { version: '1.1', uniqueKeys: false })
    .map((document) => document.toJS())
    .filter(Boolean);

let made = 0;

/** A scratch folder with these files. A value that is not a string is written as YAML. */
export function project(files = {}) {
  const shelf = join(process.env.TEST_FOLDER, String(made++ >> 3));
  mkdirSync(shelf, { recursive: true });
  const dir = mkdtempSync(join(shelf, 'project-'));
  const self = {
    dir,
    path: (name) => join(dir, name),
    exists: (name) => existsSync(join(dir, name)),
    read: (name) => readFileSync(join(dir, name), 'utf8'),
    yaml: (name) => parse(self.read(name), { version: '1.1' }),
    write(more) {
      for (const [name, content] of Object.entries(more)) {
        mkdirSync(dirname(join(dir, name)), { recursive: true });
        const text = typeof content === 'string' ? dedent(content) : stringify(content, { version: '1.1' });
        writeFileSync(join(dir, name), text);
      }
      return self;
    },
    /** Every file below a folder, with its text. */
    snapshot: (folder = '.') =>
      Object.fromEntries(
        readdirSync(join(dir, folder), { recursive: true, withFileTypes: true })
          .filter((entry) => entry.isFile())
          .map((entry) => join(entry.parentPath, entry.name))
          .sort()
          .map((file) => [relative(join(dir, folder), file), readFileSync(file, 'utf8')]),
      ),
    /** Runs the built command. Input, and the variables that Node reads as it starts, take a process of its own. */
    run(args, { input = '', env = {} } = {}) {
      const options = { cwd: dir, env: { ...process.env, ...env } };
      if (input === '' && !Object.keys(env).some((name) => /^(?:NODE_|HOME$)/.test(name)))
        return runInThread(bin, args, options);
      const more = { input, encoding: 'utf8', maxBuffer: Infinity };
      const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], { ...options, ...more });
      return { status, stdout, stderr };
    },
    /** Runs a real tool, and throws when it fails. */
    exec: (program, args, options = {}) =>
      execFileSync(program, args, { cwd: dir, stdio: 'pipe', maxBuffer: Infinity, ...options }).toString(),
    build: (folder, ...flags) => objectsOf(self.exec(tools.kustomize, ['build', folder, ...flags])),
  };
  return self.write(files);
}

/** Commits all files of a project, which becomes a Git repository if it is none. */
export function commitAll({ exec }) {
  exec('git', ['init', '-q', '-b', 'main']);
  exec('git', ['add', '--all']);
  exec('git', [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '--allow-empty',
    '-qm.',
  ]);
}
