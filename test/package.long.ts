import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { chart, from, INFRA, pod } from './support/charts.js';
import { builtOnce } from './support/built.js';
import { project, tools } from './support/project.js';
import { root } from './support/tools.js';

/** These only say what the command prints, and the library prints nothing. */
const PRINTING_FLAGS = ['help', 'format', 'quiet', 'version'];
/** `render({output})` is older than its flag, and says where the generated files are. */
const RENAMED = { render: { output: 'folder' } };

const camelCase = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

describe('the packed package', () => {
  let user;

  beforeEach(async () => {
    user = project({
      'package.json': '{"type": "module"}',
      'tolerate.yaml': 'components: {app: {helm: {paths: tolerations}, tolerations: "a=1:NoSchedule"}}',
    });
    const packed = await builtOnce('package', (folder) => {
      user.exec('npm', ['run', 'types'], { cwd: root });
      user.exec('npm', ['pack', '--ignore-scripts', '--pack-destination', folder], { cwd: root });
    });
    user.exec('npm', [
      'install',
      '--offline',
      '--no-audit',
      join(packed, `tolerate-${manifest.version}.tgz`),
    ]);
  });

  const tolerate = (...args) => user.exec(user.path('node_modules/.bin/tolerate'), args);

  /** There is no @types/node here, and the package's own types are checked too. */
  function compile(files) {
    user.write(files);
    const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', ...Object.keys(files)];
    try {
      return user.exec(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), ...options]);
    } catch ({ stdout }) {
      return String(stdout);
    }
  }

  it('runs the main job, installs no other package, and has the licences of those that it bundles', () => {
    tolerate('generate');
    expect(user.yaml('generated/app/values.yaml')).toEqual({
      tolerations: [{ key: 'a', operator: 'Equal', value: '1', effect: 'NoSchedule' }],
    });
    expect(Object.keys(user.yaml('package-lock.json').packages)).toEqual(['', 'node_modules/tolerate']);
    const licensed = user.read('node_modules/tolerate/dist/LICENSES.txt').match(/^\S+(?= \(.*\)$)/gm);
    expect(licensed).toEqual(expect.arrayContaining(['yargs', 'yaml', 'handlebars', 'tar', 'minizlib']));
  });

  it.skipIf(!tools.helm4)('has a library that reads packed charts and overridden templates', () => {
    user.write({
      ...chart('web', { templates: { web: pod('web', from('.Values.tolerations')) } }),
      'layout/header.hbs': '# Ours, for {{component}}.\n',
      'main.js': `
        import { generate } from 'tolerate';
        const web = { helm: 'web.tgz', tolerations: 'dedicated=infra:NoSchedule' };
        await generate({ spec: { templates: 'layout', components: { web } } });`,
    });
    user.exec('tar', ['czf', 'web.tgz', 'web']);
    user.exec(process.execPath, ['main.js']);
    expect(user.read('generated/web/values.yaml')).toContain('# Ours, for web.\n');
    expect(user.yaml('generated/web/values.yaml')).toEqual({ tolerations: [INFRA] });
  });

  it("compiles and runs the manual's examples, and refuses a wrong Spec", () => {
    const manual = readFileSync(join(root, 'docs/library.md'), 'utf8');
    const [first, second] = manual.match(/(?<=```ts\n)[^]*?(?=```)/g);
    const wrong = `
      import type { Spec } from 'tolerate';
      // @ts-expect-error
      export const misspelt: Spec = { componets: {} };
      // @ts-expect-error
      export const noSuchForm: Spec = { components: { web: { emit: 'patch' } } };`;
    expect(compile({ 'first.ts': first, 'second.ts': second, 'wrong.ts': wrong })).toBe('');
    expect(user.exec(process.execPath, ['first.js'])).toContain('| app | (no pod seen) | written |');
    user.write({ 'deploy/web.yaml': pod('web', '') });
    expect(user.exec(process.execPath, ['second.js'])).toBe('false\n');
  });

  it('has a function for each command, with an option for each flag', () => {
    const [, list] = /^Commands:\n([^]*?)\n\n/m.exec(tolerate('--help'));
    const commands = list.match(/(?<=^ {2}tolerate )[\w-]+/gm).filter((name) => name !== 'completion');
    const lines = commands.flatMap((command) => {
      const flags = tolerate(command, '--help').match(/(?<=^ +(?:-\w, )?--)[\w-]+(?= {2}|$)/gm);
      const name = `library.${camelCase(command)}`;
      const options = flags
        .filter((flag) => !PRINTING_FLAGS.includes(flag))
        .map((flag) => RENAMED[command]?.[flag] ?? camelCase(flag));
      return [`${name};`, ...options.map((option) => `'${option}' satisfies OptionOf<typeof ${name}>;`)];
    });
    expect(lines).toContain(`'inPlace' satisfies OptionOf<typeof library.inject>;`);
    const head = `import * as library from 'tolerate';
      type OptionOf<Command extends (options: never) => unknown> = keyof NonNullable<Parameters<Command>[0]>;`;
    expect(compile({ 'flags.ts': [head, ...lines].join('\n') })).toBe('');
  });
});

it('npm packs no standalone file', () => {
  const checkout = project({
    'package.json': JSON.stringify({ ...manifest, scripts: {} }),
    'dist/cli.cjs': '',
    'dist/standalone/tolerate': '',
  });
  const [{ files }] = Object.values(JSON.parse(checkout.exec('npm', ['pack', '--dry-run', '--json'])));
  expect(files.map(({ path }) => path)).toEqual(['dist/cli.cjs', 'package.json']);
});
