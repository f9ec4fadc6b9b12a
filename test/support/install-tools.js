import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { findTools, missingFrom, prefixes, root } from './tools.js';

const debianPackages = ['chromium', 'make'];

function run(program, ...args) {
  if (spawnSync(program, args, { stdio: 'inherit' }).status === 0) return;
  console.error(`Could not run: ${program} ${args.join(' ')}\nInstall these some other way, on PATH.`);
  process.exit(1);
}

const missing = missingFrom(findTools());
const fromDebian = missing.filter((name) => debianPackages.includes(name));

if (missing.length > fromDebian.length) {
  for (const [prefix, packages] of Object.entries(prefixes)) {
    run('micromamba', 'create', '-qy', '-p', join(root, '.tools', prefix), '-c', 'conda-forge', ...packages);
  }
}
if (fromDebian.length > 0 && process.getuid?.() === 0) {
  run('apt-get', 'update', '-qq');
  run('apt-get', 'install', '-qqy', '--no-install-recommends', ...fromDebian);
} else if (fromDebian.length > 0) {
  console.error(`Install with your system's package manager: ${fromDebian.join(', ')}`);
}
