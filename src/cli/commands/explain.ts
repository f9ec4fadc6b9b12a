import type { Argv } from 'yargs';
import { printReport, reportFormat, specOptions, withSpec } from '../options.js';

export const addExplain = (cli: Argv): Argv =>
  cli.command(
    'explain [spec]',
    "Show each workload's final tolerations, and where each came from",
    (yargs) =>
      withSpec(yargs)
        .options({ format: reportFormat })
        .example('$0 explain --component cilium', 'Why does cilium tolerate that?')
        .example('$0 explain --format json', 'The same for every workload, for a program'),
    async (argv) => {
      const { explain } = await import('../../commands/explain.js');
      const { renderExplain } = await import('../../reports/explain.js');
      const report = await explain(specOptions(argv));
      printReport(renderExplain(report, argv.format), report.findings);
    },
  );
