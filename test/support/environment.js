import { join } from 'node:path';

// Tests see the real tools, and none of the developer's caches, Helm settings or clusters.
const { helm4, helm3, kustomize, helmfile } = JSON.parse(process.env.TEST_TOOLS);
const scratch = process.env.TEST_SCRATCH;
const settings = {
  TOLERATE_HELM: helm4 ?? helm3,
  TOLERATE_KUSTOMIZE: kustomize,
  TOLERATE_HELMFILE: helmfile,
  XDG_CACHE_HOME: join(scratch, 'cache'),
  XDG_CONFIG_HOME: join(scratch, 'config'),
  XDG_DATA_HOME: join(scratch, 'data'),
  KUBECONFIG: join(scratch, 'no-kubeconfig'),
};
for (const [name, value] of Object.entries(settings)) if (value) process.env[name] = value;
delete process.env.GITHUB_ACTIONS;
