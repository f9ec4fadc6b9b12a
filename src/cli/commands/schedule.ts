import type { Argv } from 'yargs';
import { formatOption, printReport, repeated, specOptions, withSpec } from '../options.js';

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
      const { schedule, renderSchedule } = await import('../../commands/schedule.js');
      const { nodes, manifests, taint, format } = argv;
      const report = await schedule({ ...specOptions(argv), nodes, manifests, taint });
      printReport(renderSchedule(report, format), report.findings);
      if (!report.ok) process.exitCode = 1;
    },
  );
