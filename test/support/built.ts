import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { project } from './project.js';
import { root } from './tools.js';

/** A folder that `build` fills for the first test that asks, in whichever worker. The others wait for it. */
export async function builtOnce(name, build) {
  const folder = join(process.env.TEST_SCRATCH, name);
  const retries = { forever: true, factor: 1, minTimeout: 200 };
  const release = await lock(folder, { realpath: false, stale: 600_000, retries });
  try {
    if (!existsSync(folder)) mkdirSync(folder);
    if (readdirSync(folder).length === 0) build(folder);
    return folder;
  } finally {
    await release();
  }
}

/** The whole environment of a machine without Node: its PATH has the standalone file and these programs. */
export async function withoutNode(...programs) {
  const built = await builtOnce('standalone', (folder) =>
    execFileSync(process.execPath, ['build-standalone.js', folder], { cwd: root, stdio: 'pipe' }),
  );
  const home = project();
  mkdirSync(home.path('bin'));
  for (const program of [join(built, 'tolerate'), ...programs]) {
    const file = program.includes('/') ? program : home.exec('sh', ['-c', 'command -v "$0"', program]).trim();
    symlinkSync(file, home.path(`bin/${basename(file)}`));
  }
  return { PATH: home.path('bin'), HOME: home.dir, KUBECONFIG: process.env.KUBECONFIG };
}
