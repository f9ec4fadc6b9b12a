import type { Argv } from 'yargs';
import { type Diagnostic, isError } from '../../diagnostics/diagnostic.js';
import {
  exitCodeOf,
  flag,
  formatOption,
  offlineOption,
  outputOption,
  repeated,
  single,
  specOptions,
  toolOptions,
  withSpec,
  withWholeSpec,
} from '../options.js';
import { showProgress } from '../progress.js';
import { print, sayFindings, show } from '../terminal.js';

// The commands that write nothing, and print a report in some `--format`.

const reportFormat = formatOption('table', 'json', 'markdown');

function printReport(text: string, findings: readonly Diagnostic[]): void {
  show(text);
  sayFindings(findings);
}

export const addDiff = (cli: Argv): Argv =>
  cli.command(
    'diff [spec]',
    'Show which pods are placed differently than in a Git revision, and what that does to them',
    (yargs) =>
      yargs
        .positional('spec', {
          describe: 'A spec, for its "deploy" and "mirrors". It is optional',
          defaultDescription: 'tolerate.yaml',
          type: 'string',
        })
        .options({
          base: { ...single('The Git revision to compare with'), defaultDescription: 'HEAD' },
          format: reportFormat,
          ...toolOptions,
        })
        .example('$0 diff', 'What do my changes since the last commit do?')
        .example('$0 diff --base origin/main --format markdown', 'A comment for a pull request'),
    async ({ spec, base, format, offline, allowExec }) => {
      const { diff } = await import('../../commands/diff.js');
      const { renderDiff } = await import('../../reports/changes.js');
      const report = await diff({ spec, base, offline, allowExec, onProgress: showProgress });
      printReport(renderDiff(report, format), report.findings);
    },
  );

export const addVerify = (cli: Argv): Argv =>
  cli.command(
    'verify [spec]',
    'Render each component as it is deployed, and check every pod',
    (yargs) =>
      withSpec(yargs)
        .options({
          output: outputOption,
          format: reportFormat,
          strict: flag(
            'Also exit 1 if a workload is not proved: it is under "accept", or there is nothing to render',
          ),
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
      const others = report.findings.filter((each) => !isError(each));
      sayFindings(report.findings, [...others, ...annotationsOf(report)]);
      if (!report.ok) process.exitCode = 1;
    },
  );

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

export const addInspect = (cli: Argv): Argv =>
  cli.command(
    'inspect <chart>',
    'Show which value of a chart reaches which pod',
    (yargs) =>
      yargs
        .positional('chart', {
          describe: 'A folder, a .tgz, oci://..., or a chart name with --repo',
          type: 'string',
          demandOption: true,
        })
        .version(false)
        .options({
          values: { ...repeated('A values file (may be repeated)'), alias: 'f' },
          repo: single('The URL of the chart repository'),
          version: single('The version of a remote chart'),
          release: single('The release name'),
          namespace: { ...single('The namespace of the release'), alias: 'n' },
          'kube-version': single('The Kubernetes version that the chart sees'),
          'api-versions': repeated('An extra API version that the chart sees (may be repeated)'),
          offline: offlineOption,
          format: reportFormat,
        })
        .example('$0 inspect charts/web -f prod.yaml', 'Where do tolerations go, with my values?'),
    async ({ format, ...argv }) => {
      const { inspect } = await import('../../commands/inspect.js');
      const { renderInspect } = await import('../../reports/inspect.js');
      const report = await inspect(argv);
      printReport(renderInspect(report, format), report.findings);
    },
  );

/** Not an array option, since yargs takes no lone "-" for one. A repeated string becomes a list too. */
const files = (describe: string): { describe: string; type: 'string'; requiresArg: true } => ({
  describe: `${describe} (- for standard input; may be repeated)`,
  type: 'string',
  requiresArg: true,
});

export const addSchedule = (cli: Argv): Argv =>
  cli.command(
    'schedule [spec]',
    'Show which workload can run on which pool, and why not',
    (yargs) =>
      withSpec(yargs)
        .options({
          nodes: files(
            "Nodes, Karpenter NodePools, an eksctl ClusterConfig or a kubespray inventory, in place of the spec's pools",
          ),
          manifests: files(
            "Check these manifests unchanged, in place of the spec's workloads: a file, folder or quoted glob",
          ),
          taint: repeated('Show what a new taint breaks: POOL=key=value:Effect (may be repeated)'),
          format: formatOption('table', 'json', 'markdown', 'html'),
        })
        .example('$0 schedule', "The spec's workloads on its pools. Exit 1 if one has nowhere to run")
        .example('kubectl get nodes -o yaml | $0 schedule --nodes -', 'The same on real nodes')
        .example('$0 schedule --manifests k8s/ --nodes nodes.yaml', 'Plain manifests, without a spec')
        .example('$0 schedule --taint general=spot=true:NoExecute', 'What breaks if I add this taint?'),
    async (argv) => {
      const { schedule } = await import('../../commands/schedule.js');
      const { renderSchedule } = await import('../../reports/schedule/render.js');
      const { nodes, manifests, taint, format } = argv;
      const report = await schedule({ ...specOptions(argv), nodes, manifests, taint });
      printReport(renderSchedule(report, format), report.findings);
      if (!report.ok) process.exitCode = 1;
    },
  );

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
