// Helm 3 and Helm 4 share a folder of plugins, and Helm 3 loads none once it holds one of Helm 4's. So ours is kept
// in a folder of its own, which HELM_PLUGINS names for one command.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { readTextIfPresent } from './read.js';
import { applyChanges } from './writer.js';

/** To be put before a command that runs Helm 4. Its other plugins stay in reach. */
export const WITH_HELM_PLUGIN = 'HELM_PLUGINS="$(tolerate helm-plugin):$(helm env HELM_PLUGINS)"';

const PLUGIN = `apiVersion: v1
type: postrenderer/v1
name: tolerate
version: ${manifest.version}
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: tolerate
`;

/**
 * Writes the plugin through which Helm 4 runs `tolerate` from PATH as a post-renderer. Returns the folder to list
 * in HELM_PLUGINS.
 */
export function writeHelmPlugin(): string {
  const root = resolve(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'tolerate/helm-plugins');
  const file = join(root, 'tolerate/plugin.yaml');
  applyChanges([{ file, before: readTextIfPresent(file), after: PLUGIN, root }]);
  return root;
}
