import type { Argv } from 'yargs';
import { reportFormat } from '../options.js';
import { print } from '../terminal.js';

export const addSets = (cli: Argv): Argv =>
  cli.command(
    'sets',
    'Print the built-in sets',
    (yargs) =>
      yargs.options({ format: reportFormat }).example('$0 sets', 'The names that "use" and --use take'),
    async ({ format }) => {
      const { sets } = await import('../../commands/sets.js');
      const { renderSets } = await import('../../reports/sets.js');
      print(renderSets(sets(), format));
    },
  );
