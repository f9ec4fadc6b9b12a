import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';

// Tests see the real tools, and none of the developer's caches, Helm settings or clusters.
const { helm4, helm3, kustomize, helmfile } = JSON.parse(process.env.TEST_TOOLS);
// A run links all that lies beside its repository, and looks at all of its cache, so each file of tests has its own folder.
const scratch = mkdtempSync(join(process.env.TEST_SCRATCH, 'file-'));
const before = { ...process.env };
// The next file runs in this process too.
afterAll(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, before);
  process.chdir(process.env.TEST_SCRATCH);
  rmSync(scratch, { recursive: true, force: true });
});

const settings = {
  TEST_FOLDER: scratch,
  TMPDIR: mkdtempSync(join(scratch, 'tmp-')),
  TOLERATE_HELM: helm4 ?? helm3,
  TOLERATE_KUSTOMIZE: kustomize,
  TOLERATE_HELMFILE: helmfile,
  XDG_CACHE_HOME: join(scratch, 'cache'),
  XDG_CONFIG_HOME: join(scratch, 'config'),
  XDG_DATA_HOME: join(scratch, 'data'),
  KUBECONFIG: join(scratch, 'no-kubeconfig'),
  // The Go tools live for a moment, and would spend a quarter of it on collecting garbage.
  GOGC: '800',
  // The other cores have tests of their own.
  GOMAXPROCS: '1',
  // Reading more certificates doubles the time that Node takes to start, and only npm needs them.
  npm_config_cafile: process.env.NODE_EXTRA_CA_CERTS,
};
for (const [name, value] of Object.entries(settings)) if (value) process.env[name] = value;
delete process.env.NODE_EXTRA_CA_CERTS;
delete process.env.GITHUB_ACTIONS;
