// Starts the standalone file, as launcher.cjs starts the package. The files of dist/ are its assets.
const { getAsset } = require('node:sea');
const { compileFunction, Script } = require('node:vm');

const loaded = new Map();

/** In a single executable application, `require` knows only Node's own modules. */
function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!loaded.has(name)) {
    const module = { exports: {} };
    const run = compileFunction(getAsset(name.slice(2), 'utf8'), ['module', 'exports', 'require'], {
      filename: name,
    });
    run(module, module.exports, load);
    loaded.set(name, module.exports);
  }
  return loaded.get(name);
}

const script = new Script(getAsset('cli.cjs', 'utf8'), {
  filename: 'cli.cjs',
  cachedData: Buffer.from(getAsset('cli.cache')),
});
script.runInThisContext()(load, process.execPath).main(process.argv.slice(2));
