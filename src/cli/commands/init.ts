import type { Argv } from 'yargs';
import type { InitResult } from '../../commands/init.js';
import { count, shellLine } from '../../diagnostics/format.js';
import { allowExecOption, offlineOption, repeated } from '../options.js';
import { print, say, sayFindings } from '../terminal.js';

const MOST_NAMED = 10;

function reportWrite({ file, components }: InitResult, isUpdate = false): void {
  if (components.length === 0) return say(`nothing is new, so no component was added to ${file}`);
  const names = components.map(({ name }) => name);
  const some = `${count(names.length, isUpdate ? 'new component' : 'component')}${names.length > MOST_NAMED ? '' : `: ${names.join(', ')}`}`;
  const byHand = components.flatMap(({ name, step }) => (step ? name : []));
  const spec = file === 'tolerate.yaml' ? [] : [file];
  const next = [
    ['generate', ...spec],
    ['audit', ...spec],
  ];
  say(`${isUpdate ? 'updated' : 'created'} ${file} with ${some}`);
  if (byHand.length > 0) say(`to be wired in by hand ("tolerate generate" prints how): ${byHand.join(', ')}`);
  say(`next: ${next.map((words) => shellLine(['tolerate', ...words])).join(' && ')}`);
}

export const addInit = (cli: Argv): Argv =>
  cli.command(
    'init [dir]',
    'Scan a repo and write a first spec',
    (yargs) =>
      yargs
        .positional('dir', {
          describe: 'The folder to scan, which also gets tolerate.yaml',
          defaultDescription: 'the current one',
          type: 'string',
        })
        .options({
          toleration: { ...repeated('Add key=value:Effect or key:Effect (may be repeated)'), alias: 't' },
          use: repeated('Add a set: see "tolerate sets" (may be repeated)'),
          only: repeated('Only components with a name or path that matches this glob (may be repeated)'),
          exclude: repeated(
            'Leave out the paths that match this glob, and list it under "ignore" (may be repeated)',
          ),
          update: { describe: 'Add new components to the existing spec', type: 'boolean' },
          offline: offlineOption,
          'allow-exec': allowExecOption,
          stdout: { describe: 'Write nothing: print the spec', type: 'boolean' },
        })
        .example('$0 init -t dedicated=infra:NoSchedule', 'Everything in this repo')
        .example("$0 init --use control-plane --only cilium --only 'infra/**'", 'Some of it')
        .example('$0 init --update', 'Add what "tolerate audit" finds uncovered'),
    async ({ dir, toleration, use, only, exclude, update, offline, allowExec, stdout }) => {
      const { init } = await import('../../commands/init.js');
      const result = await init({ dir, toleration, use, only, exclude, update, offline, allowExec, stdout });
      sayFindings(result.findings);
      if (stdout) print(result.text);
      else reportWrite(result, update);
    },
  );
