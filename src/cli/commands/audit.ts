import type { Argv } from 'yargs';
import { isError } from '../../diagnostics/diagnostic.js';
import { outputOption, reportFormat, specOptions, withWholeSpec } from '../options.js';
import { sayFindings, show } from '../terminal.js';

export const addAudit = (cli: Argv): Argv =>
  cli.command(
    'audit [spec]',
    'List what is deployed but has no component, and what tolerate cannot read',
    (yargs) =>
      withWholeSpec(yargs)
        .options({ output: outputOption, format: reportFormat })
        .example('$0 audit', 'Exit 1 if a workload or release has no component')
        .example('$0 audit --format markdown', 'A table for a pull request'),
    async (argv) => {
      const { audit } = await import('../../commands/audit.js');
      const { annotationsOf, renderAudit } = await import('../../reports/audit.js');
      const report = await audit(specOptions(argv));
      show(renderAudit(report, argv.format));
      sayFindings(report.findings, [
        ...report.findings.filter((each) => !isError(each)),
        ...annotationsOf(report),
      ]);
      if (!report.ok) process.exitCode = 1;
    },
  );
