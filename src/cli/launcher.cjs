#!/usr/bin/env node
// Runs the bundle with V8's code cache, which saves compiling it on every start. V8 ignores a cache that
// another version of Node made.
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const filename = `${__dirname}/cli.cjs`;
const cache = `${__dirname}/cli.cache`;
const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
const { main } = script.runInThisContext()(require, filename);

if (require.main === module) main(process.argv.slice(2));
else module.exports = { main, script };
