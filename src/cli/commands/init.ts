import type { Argv } from 'yargs';
import type { InitResult } from '../../commands/init.js';
import { count, listed, shellLine } from '../../diagnostics/format.js';
import { groupsOf } from '../../kube/memo.js';
import { flag, repeated, tolerationOptions, toolOptions } from '../options.js';
import { print, say, sayFindings } from '../terminal.js';

const MOST_NAMED = 10;
const MOST_CLUSTERS = 25;

/** A line for each cluster, with its namespaces and how many units each has. */
function foundLines(found: InitResult['found']): string[] {
  const lines = [...groupsOf(found, ({ cluster }) => cluster)].map(([cluster, rows]) => {
    const places = rows.map(({ namespace, units }) => `${namespace ?? 'default'} (${units})`);
    const folders = listed([...new Set(rows.flatMap((row) => row.folders))]);
    return `  ${cluster === null ? `no known cluster, in ${folders}` : `cluster ${cluster}`}: ${listed(places, MOST_NAMED)}`;
  });
  return lines.length > MOST_CLUSTERS
    ? [...lines.slice(0, MOST_CLUSTERS), `  and ${lines.length - MOST_CLUSTERS} more`]
    : lines;
}

function reportWrite({ file, components, found }: InitResult, isUpdate = false): void {
  if (components.length === 0) return say(`nothing is new, so no component was added to ${file}`);
  const names = components.map(({ name }) => name);
  const some = `${count(names.length, isUpdate ? 'new component' : 'component')}${names.length > MOST_NAMED ? '' : `: ${names.join(', ')}`}`;
  const byHand = components.flatMap(({ name, step }) => (step ? name : []));
  const selects = components.some(({ settings }) => settings.select);
  const command = (name: string): string =>
    shellLine(['tolerate', name, ...(file === 'tolerate.yaml' ? [] : [file])]);
  if (selects && found.length > 0) {
    const namespace = found.find((each) => /^[a-z\d-]+$/.test(each.namespace ?? ''))?.namespace ?? 'default';
    say(`created ${file}, which selects the workloads and releases of these namespaces:`);
    for (const line of foundLines(found)) say(line);
    say(
      `to narrow it, write for example "select: {namespace: ${namespace}}". It also takes path, name, kind, labels and cluster`,
    );
  } else say(`${isUpdate ? 'updated' : 'created'} ${file} with ${some}`);
  if (byHand.length > 0) say(`to be wired in by hand ("tolerate generate" prints how): ${byHand.join(', ')}`);
  say(`next: ${(selects ? ['generate'] : ['generate', 'audit']).map(command).join(' && ')}`);
}

export const addInit = (cli: Argv): Argv =>
  cli.command(
    'init [dir]',
    'Find what a repository deploys, and write a first spec',
    (yargs) =>
      yargs
        .positional('dir', {
          describe: 'The folder to scan, which also gets tolerate.yaml',
          defaultDescription: 'the current one',
          type: 'string',
        })
        .options({
          ...tolerationOptions,
          each: flag('Write a component for each app, instead of one "select" for all'),
          only: repeated('Only what has a name or path that matches this glob (may be repeated)'),
          exclude: repeated(
            'Leave out the paths that match this glob, and list it under "ignore" (may be repeated)',
          ),
          update: flag('Add new components to the existing spec'),
          ...toolOptions,
          stdout: flag('Write nothing: print the spec'),
        })
        .example('$0 init -t dedicated=infra:NoSchedule', 'Everything in this repository')
        .example("$0 init --use control-plane --only cilium --only 'infra/**'", 'Some of it')
        .example('$0 init --update', 'Add what "tolerate audit" finds uncovered'),
    async ({ dir, toleration, use, each, only, exclude, update, offline, allowExec, stdout }) => {
      const { init } = await import('../../commands/init.js');
      const options = { dir, toleration, use, each, only, exclude, update, offline, allowExec, stdout };
      const result = await init(options);
      sayFindings(result.findings);
      if (!stdout) return reportWrite(result, update);
      if (result.components.some(({ settings }) => settings.select)) say(foundLines(result.found).join('\n'));
      print(result.text);
    },
  );
