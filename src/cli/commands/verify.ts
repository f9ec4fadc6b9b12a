import type { Argv } from 'yargs';
import { exitCodeOf, outputOption, printReport, reportFormat, specOptions, withSpec } from '../options.js';

export const addVerify = (cli: Argv): Argv =>
  cli.command(
    'verify [spec]',
    'Render each component as it is deployed, and check every pod',
    (yargs) =>
      withSpec(yargs)
        .options({
          output: outputOption,
          format: reportFormat,
          strict: { describe: 'Also exit 1 if a workload is accepted, or only written', type: 'boolean' },
        })
        .example('$0 verify', 'Exit 1 if a pod is not right, or cannot be checked')
        .example('$0 verify --format markdown', 'A table for a pull request'),
    async (argv) => {
      const { verify } = await import('../../commands/verify.js');
      const { renderVerify } = await import('../../reports/verify.js');
      const report = await verify({ ...specOptions(argv), strict: argv.strict });
      printReport(renderVerify(report, argv.format), report.findings);
      process.exitCode = exitCodeOf(report);
    },
  );
