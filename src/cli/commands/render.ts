import type { Argv } from 'yargs';
import { single, specOptions, withSpec } from '../options.js';
import { print, say, sayFindings } from '../terminal.js';

export const addRender = (cli: Argv): Argv =>
  cli.command(
    'render [spec]',
    'Print the final manifests, as they are deployed',
    (yargs) =>
      withSpec(yargs)
        .options({
          cluster: single('Print everything that this cluster deploys, also what no component covers'),
          output: {
            ...single('Write a file for each component to this folder, and print nothing'),
            alias: 'o',
          },
        })
        .example('$0 render --cluster prod | kubectl diff -f -', 'What would change in the cluster?')
        .example('$0 render -o rendered', 'One file for each cluster and component, for a CI artifact'),
    async ({ output: folder, cluster, ...argv }) => {
      const { render } = await import('../../commands/render.js');
      const { components, text, findings } = await render({ ...specOptions(argv), folder, cluster });
      sayFindings(findings);
      if (folder === undefined) print(text);
      else for (const { file } of components) say(`wrote ${file}`);
    },
  );
