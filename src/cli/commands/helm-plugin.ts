import type { Argv } from 'yargs';
import { print } from '../terminal.js';

export const addHelmPlugin = (cli: Argv): Argv =>
  cli.command(
    'helm-plugin',
    'Write the post-renderer plugin for Helm 4, and print the folder for HELM_PLUGINS',
    (yargs) =>
      yargs.example(
        'HELM_PLUGINS="$($0 helm-plugin)" helm template ... --post-renderer tolerate',
        'Helm 3 never sees the plugin, and so keeps its own',
      ),
    async () => {
      const { helmPlugin } = await import('../../commands/helm-plugin.js');
      print(`${helmPlugin()}\n`);
    },
  );
