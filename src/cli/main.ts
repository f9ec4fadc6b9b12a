import yargs, { type Argv } from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { error } from '../diagnostics/diagnostic.js';
import { badInput, TolerateError } from '../diagnostics/failure.js';
import { addGenerate } from './commands/generate.js';
import { addInit } from './commands/init.js';
import { addHelmPlugin, addInject, leavesOutInject } from './commands/inject.js';
import { addRender } from './commands/render.js';
import {
  addAudit,
  addDiff,
  addExplain,
  addInspect,
  addSchedule,
  addSets,
  addVerify,
} from './commands/reports.js';
import { endProgress, startProgress } from './progress.js';
import { sayFindings, show } from './terminal.js';

const COMMANDS = [
  addInit,
  addGenerate,
  addDiff,
  addVerify,
  addAudit,
  addRender,
  addExplain,
  addInspect,
  addInject,
  addSchedule,
  addSets,
  addHelmPlugin,
];

const EXIT_CODES = `Exit codes: 0 fine, 1 a check found something, 2 bad input or usage,
3 helm, kustomize or helmfile is missing or failed, 4 a bug in tolerate.`;

/** yargs lays out the help of every command that it runs, in case that fails. It takes longer than our work. */
function skipEagerHelp(cli: Argv): void {
  const internals = cli as unknown as { getInternalMethods(): { getUsageInstance(): object } };
  Object.assign(internals.getInternalMethods().getUsageInstance(), { cacheHelpMessage: () => undefined });
}

function parse(args: string[]): Promise<unknown> {
  const cli = yargs(args)
    .scriptName('tolerate')
    .usage('Puts tolerations on every pod, loses none, and proves it.\n\nUsage: $0 <command> [options]')
    .parserConfiguration({ 'greedy-arrays': false, 'dot-notation': false, 'parse-positional-numbers': false })
    .option('quiet', { describe: 'Show no progress', type: 'boolean', alias: 'q' })
    // Whoever reads JSON may have joined the two streams.
    .middleware(({ quiet, format }) => (quiet || format === 'json' ? undefined : startProgress()))
    .locale('en');
  for (const add of COMMANDS) add(cli);
  skipEagerHelp(cli);
  return cli
    .completion('completion', 'Print a completion script for bash or zsh')
    .example('$0 init -t dedicated=infra:NoSchedule', 'Write a first spec for this repository')
    .example('$0 generate', 'Write the files, and prove them')
    .epilogue(EXIT_CODES)
    .demandCommand(1, 'name a command')
    .recommendCommands()
    .strict()
    .version(manifest.version)
    .alias('help', 'h')
    .exitProcess(false)
    .fail((message, failure) => {
      if (failure && failure.name !== 'YError') throw failure;
      throw badInput('usage', message, 'see "tolerate --help", or "tolerate <command> --help"');
    })
    .parseAsync();
}

/** Read from the words as typed, since the error may be that they do not parse. */
const asksForJson = (args: readonly string[]): boolean =>
  args
    .flatMap((word, index) =>
      word === '--format' ? args[index + 1] : (/^--format=(.*)/.exec(word)?.[1] ?? []),
    )
    .at(-1) === 'json';

export async function main(args: string[]): Promise<void> {
  try {
    await parse((await leavesOutInject(args)) ? ['inject', ...args] : args);
  } catch (failure) {
    const trace = (failure as Error).stack ?? failure;
    const findings =
      failure instanceof TolerateError
        ? failure.diagnostics
        : [error('bug', `This is a bug in tolerate:\n${trace}`, 'please report it, with this trace')];
    if (asksForJson(args)) show(`${JSON.stringify({ ok: false, findings }, null, 2)}\n`);
    sayFindings(findings);
    process.exitCode = failure instanceof TolerateError ? failure.exitCode : 4;
  } finally {
    endProgress();
  }
}
