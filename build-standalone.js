// Puts the bundles that build.js made into a copy of this Node, as a single executable application.
// Usage: node build-standalone.js [FOLDER]
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import postject from 'postject';

/** postject flips this in the copy, which tells Node to run the application. */
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';

const [folder = 'dist/standalone'] = process.argv.slice(2);
const program = join(folder, 'tolerate');

function applicationBlob() {
  const [config, output] = ['sea.json', 'sea.blob'].map((name) => join(folder, name));
  const names = fs.readdirSync('dist').filter((name) => /\.(?:cjs|cache)$/.test(name));
  const assets = Object.fromEntries(names.map((name) => [name, join('dist', name)]));
  const main = 'src/cli/standalone.cjs';
  fs.writeFileSync(config, JSON.stringify({ main, output, assets, disableExperimentalSEAWarning: true }));
  execFileSync(process.execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
  const blob = fs.readFileSync(output);
  for (const file of [config, output]) fs.rmSync(file);
  return blob;
}

/** An archive of nodejs.org has it at the top, and a system package among its docs. */
function licenseOfNode() {
  const file = ['LICENSE', 'share/doc/nodejs/LICENSE']
    .map((name) => join(dirname(process.execPath), '..', name))
    .find(fs.existsSync);
  const text = file
    ? fs.readFileSync(file, 'utf8')
    : `See https://github.com/nodejs/node/blob/${process.version}/LICENSE\n`;
  return `Node.js ${process.version}\n\n${text}`;
}

/** macOS runs no program that was changed after it was signed. */
function codesign(...flags) {
  if (process.platform === 'darwin') execFileSync('codesign', [...flags, program]);
}

if (process.config.variables.node_shared) {
  console.error(`error: ${process.execPath} loads Node from a shared library, so a copy would not run alone`);
  console.error('  fix: build with a Node from nodejs.org');
  process.exit(1);
}
fs.mkdirSync(folder, { recursive: true });
fs.copyFileSync(process.execPath, program);
fs.chmodSync(program, 0o755);
codesign('--remove-signature');
await postject.inject(program, 'NODE_SEA_BLOB', applicationBlob(), {
  sentinelFuse: FUSE,
  machoSegmentName: 'NODE_SEA',
});
codesign('--sign', '-');
fs.writeFileSync(
  join(folder, 'LICENSES.txt'),
  `${fs.readFileSync('dist/LICENSES.txt')}\n\n${licenseOfNode()}`,
);
console.log(`wrote ${program}`);
