import type { Argv } from 'yargs';
import type { InjectResult } from '../../commands/inject.js';
import { error, startOf } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { count } from '../../diagnostics/format.js';
import { guardsOf } from '../../io/git.js';
import { physicalPath } from '../../io/paths.js';
import { isResourceListWaiting } from '../../io/stdin-start.js';
import { flag, single, tolerationOptions } from '../options.js';
import { print, say, sayFindings, show } from '../terminal.js';

const isHelmPlugin = (): boolean => process.env.HELM_PLUGIN_NAME === 'tolerate';

async function reportCheck({ files }: InjectResult): Promise<void> {
  const { unifiedDiff } = await import('../../reports/diff.js');
  const stale = files.filter(({ before, after }) => before !== after);
  const guards = guardsOf(stale.flatMap(({ path }) => (path ? physicalPath(path) : [])));
  const isPrivate = (path: string | null): boolean => guards.has(physicalPath(path ?? ''));
  show(stale.map((each) => unifiedDiff({ ...each, isPrivate: isPrivate(each.path) })).join(''));
  sayFindings(
    stale.map(({ name, path }) => {
      const fix = path === null ? 'run it without --check' : 'run it with --in-place, and without --check';
      return error('stale', 'workloads here do not have the tolerations asked for', fix, startOf(name));
    }),
  );
  process.exitCode = 1;
}

/** Our Helm plugin needs no command, and Kustomize before `exec.args` runs a function with no arguments. */
export const leavesOutInject = async (args: readonly string[]): Promise<boolean> =>
  isHelmPlugin() ? args[0] !== 'inject' : args.length === 0 && isResourceListWaiting();

export const addInject = (cli: Argv): Argv =>
  cli.command(
    'inject',
    'Add tolerations to manifests: a filter, a Helm post-renderer and a KRM function',
    (yargs) =>
      yargs
        // The files are not declared as a positional, of which yargs would drop a lone "-".
        .usage(
          'Usage: $0 inject [options] [FILE...]\n\nAdds tolerations to manifests, and leaves all other bytes as they are.\nWith no FILE, or -, it reads standard input.',
        )
        .strict(false)
        .strictOptions()
        .options({
          ...tolerationOptions,
          spec: { ...single('Add what this spec asks for (see --component)'), nargs: 1 },
          component: single('Which component, if the spec has several'),
          env: single('Which environment, if the spec has several'),
          'in-place': { ...flag('Edit the files, and those in folders'), alias: 'i' },
          check: flag('Write nothing: print the diff, and exit 1 if there is one'),
        })
        .example('$0 inject -t dedicated=infra:NoSchedule <app.yaml', 'As a filter')
        .example('$0 inject --use control-plane --in-place deploy/', 'Edit the files of a folder')
        .example('$0 inject --spec tolerate.yaml --component app', "With a component's rules"),
    async ({ _: words, toleration, use, spec, component, env, inPlace, check }) => {
      const files = words.slice(1).map(String);
      if (files.length === 0 && process.stdin.isTTY)
        throw badInput('usage', 'there are no manifests to read', 'name files, or pipe them in');
      const { inject } = await import('../../commands/inject.js');
      const result = await inject({ files, toleration, use, spec, component, env, inPlace, check });

      sayFindings(result.findings);
      if (!check && !inPlace) print(result.output);
      else if (result.upToDate) say(`${count(result.files.length, 'file')} up to date`);
      else if (check) await reportCheck(result);
      else for (const { name, before, after } of result.files) if (before !== after) say(`updated ${name}`);
    },
  );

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
      const { writeHelmPlugin } = await import('../../io/helm-plugin.js');
      print(`${writeHelmPlugin()}\n`);
    },
  );
