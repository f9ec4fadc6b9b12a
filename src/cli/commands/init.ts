import type { Argv } from 'yargs';
import type { InitResult } from '../../commands/init.js';
import { count, listed, shellLine } from '../../diagnostics/format.js';
import { repeated } from '../options.js';
import { print, say, sayFindings } from '../terminal.js';

function reportWrite({ file, components }: InitResult): void {
  const namesOf = (some: InitResult['components']): string =>
    listed(
      some.map(({ name }) => name),
      10,
    );
  const byHand = components.filter(({ step }) => step);
  const spec = file === 'tolerate.yaml' ? [] : [file];
  const next = ['generate', 'verify'].map((command) => shellLine(['tolerate', command, ...spec]));
  say(`created ${file} with ${count(components.length, 'component')}: ${namesOf(components)}`);
  if (byHand.length > 0) say(`to be wired in by hand, as its comments say: ${namesOf(byHand)}`);
  say(`next: ${next.join(' && ')}`);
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
          stdout: { describe: 'Write nothing: print the spec', type: 'boolean' },
        })
        .example('$0 init -t dedicated=infra:NoSchedule', 'Everything in this repo')
        .example("$0 init --use control-plane --only cilium --only 'infra/**'", 'Some of it'),
    async ({ dir, toleration, use, only, stdout }) => {
      const { init } = await import('../../commands/init.js');
      const result = await init({ dir, toleration, use, only, stdout });
      sayFindings(result.findings);
      if (stdout) print(result.text);
      else reportWrite(result);
    },
  );
