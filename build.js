// Builds dist/: the library and the command, as bundles that need no other package.
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import Handlebars from 'handlebars';

const common = { bundle: true, platform: 'node', target: 'node20.19', logLevel: 'warning', metafile: true };

async function importSource(entry) {
  const outfile = resolve('dist', `${basename(entry)}.js`);
  await build({ ...common, entryPoints: [entry], format: 'esm', packages: 'external', outfile });
  return import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
}

async function compiledValidator() {
  const { ajv, validateSpec } = await importSource('src/spec/validator.ts');
  return `${standaloneCode(ajv, validateSpec)}\nexport { validate as validateSpec };`;
}

async function compiledTemplates() {
  const { COMPILE_OPTIONS } = await importSource('src/io/templates.ts');
  const entries = readdirSync('templates')
    .filter((name) => name.endsWith('.hbs'))
    .map((name) => {
      const code = Handlebars.precompile(readFileSync(join('templates', name), 'utf8'), COMPILE_OPTIONS);
      return `['${basename(name, '.hbs')}', { file: '${name}', render: Handlebars.template(${code}) }]`;
    });
  return `import Handlebars from 'handlebars/dist/cjs/handlebars.runtime.js';
    export const builtInTemplates = new Map([${entries}]);`;
}

/** Puts compiled code in place of the modules that would compile it on each start. */
function aheadOfTime(replacements) {
  const setup = (builder) => {
    for (const [filter, contents] of replacements) builder.onLoad({ filter }, () => ({ contents }));
  };
  return { name: 'ahead-of-time', setup };
}

/** Many runs never call into these, and loading them takes longer than such a run. Import only functions of them. */
const LOADED_ON_FIRST_USE =
  /^(?:cliui|string-width|ignore|picomatch|semver\/functions\/.*|node:(?:crypto|child_process))$/;

const onFirstUse = {
  name: 'on-first-use',
  setup(builder) {
    builder.onResolve({ filter: LOADED_ON_FIRST_USE }, ({ path, kind, resolveDir }) =>
      kind === 'import-statement' ? { path, namespace: 'lazy', pluginData: resolveDir } : undefined,
    );
    // The bundle keeps a module's prototype, and looks each named import up where it is used.
    builder.onLoad({ filter: /./, namespace: 'lazy' }, ({ path, pluginData: resolveDir }) => ({
      contents: `const real = () => require('${path}');
        const call = (...args) => (real().default ?? real())(...args);
        const named = new Proxy({}, { get: (_, name) => (name === '__esModule' ? false : real()[name]) });
        module.exports = Object.setPrototypeOf(call, named);`,
      resolveDir,
    }));
  },
};

/** yargs would search the folders above for a package.json, to guess the version that we tell it. */
const noVersionGuess = aheadOfTime([[/escalade[\\/]sync/, 'export default () => { throw new Error(); };']]);

/** Large, and needed only for packed charts and overridden templates. Each byte of the bundle is read on each start. */
const SELDOM_NEEDED = {
  handlebars: 'handlebars',
  // Its main entry is a bundle already, which would hide the packages in it from the list of licences.
  tar: 'tar/raw',
};

const seldomNeeded = {
  name: 'seldom-needed',
  setup: (builder) =>
    builder.onResolve(
      { filter: new RegExp(`^(?:${Object.keys(SELDOM_NEEDED).join('|')})$`) },
      ({ path }) => ({
        path: `./${path}.cjs`,
        external: true,
      }),
    ),
};

function writeLicenses(bundles) {
  const folders = bundles
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
  });
  writeFileSync('dist/LICENSES.txt', `tolerate bundles these packages.\n\n${notices.join('\n\n')}`);
}

/** V8 caches only the functions that have run, so the cache is taken after a typical run. */
function writeCodeCache() {
  const scratch = mkdtempSync(join(tmpdir(), 'tolerate-build-'));
  const warmUp = `(async () => {
    const { main, script } = require('./dist/tolerate.cjs');
    for (const spec of ['examples/kubespray/group_vars', 'examples/hosted-csi'])
      await main(['generate', spec, '-o', process.argv[1]]);
    await main(['inject', '--use', 'control-plane', 'examples/pools/shop.yaml', 'examples/hosted-csi/controller.yaml']);
    require('node:fs').writeFileSync('dist/cli.cache', script.createCachedData());
  })()`;
  try {
    execFileSync(process.execPath, ['-e', warmUp, scratch], { stdio: 'pipe', encoding: 'utf8' });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

rmSync('dist', { recursive: true, force: true });
const precompiled = aheadOfTime([
  [/spec[\\/]validator\.ts$/, await compiledValidator()],
  [/io[\\/]built-in-templates\.ts$/, await compiledTemplates()],
]);
const packages = await build({
  ...common,
  entryPoints: SELDOM_NEEDED,
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
});
const library = await build({
  ...common,
  entryPoints: ['src/index.ts'],
  outfile: 'dist/index.js',
  format: 'esm',
  // The CommonJS packages in it load Node's own modules with this.
  banner: {
    js: `import nodeModule from 'node:module';\nconst require = nodeModule.createRequire(import.meta.url);`,
  },
  plugins: [precompiled, seldomNeeded],
});
const command = await build({
  ...common,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.cjs',
  format: 'cjs',
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl' },
  banner: {
    js: `(function (require, file) { 'use strict';
      const module = {}, bundleUrl = require('node:url').pathToFileURL(file).href;`,
  },
  footer: { js: 'return module.exports; })' },
  plugins: [precompiled, noVersionGuess, onFirstUse, seldomNeeded],
});
if (!isAscii(readFileSync('dist/cli.cjs')))
  throw new Error('The launcher reads the bundle as ASCII: escape it.');
writeLicenses([packages, library, command]);
cpSync('src/cli/launcher.cjs', 'dist/tolerate.cjs');
chmodSync('dist/tolerate.cjs', 0o755);
writeCodeCache();
