import type { Argv, Options } from 'yargs';
import type { SpecOptions } from '../commands/run.js';
import type { VerifyReport } from '../reports/model.js';
import { showProgress } from './progress.js';

/** Of an option that is given twice, the last counts. */
const last = <T>(value: T | T[]): T => (Array.isArray(value) ? (value.at(-1) as T) : value);

export const single = (describe: string) =>
  ({ describe, type: 'string', requiresArg: true, coerce: last<string> }) as const satisfies Options;

export const repeated = (describe: string) =>
  ({ describe, type: 'string', array: true, requiresArg: true }) as const satisfies Options;

export const flag = (describe: string) => ({ describe, type: 'boolean' }) as const satisfies Options;

export const formatOption = <const Format extends string>(...choices: [Format, ...Format[]]) =>
  ({
    describe: 'How to print the report',
    choices,
    default: choices[0],
    requiresArg: true,
    coerce: last<Format>,
  }) as const;

export const offlineOption = flag('Use only local and cached charts, and make no connection');

/** What the tools that a command runs may do. */
export const toolOptions = {
  offline: offlineOption,
  'allow-exec': flag(
    'Let helmfile run the commands that this repository names: exec, hooks and post-renderers',
  ),
};

export const tolerationOptions = {
  toleration: { ...repeated('Add key=value:Effect or key:Effect (may be repeated)'), alias: 't' },
  use: repeated('Add a set: see "tolerate sets" (may be repeated)'),
};

export const withWholeSpec = (yargs: Argv) =>
  yargs
    .positional('spec', {
      describe: 'A spec, a kubespray inventory, or - for standard input',
      defaultDescription: 'tolerate.yaml',
      type: 'string',
    })
    // Without this, yargs drops a lone "-".
    .nargs('spec', 1)
    .options(toolOptions);

export const withSpec = (yargs: Argv) =>
  withWholeSpec(yargs).options({
    env: repeated('Only this environment (may be repeated)'),
    component: repeated('Only this component (may be repeated)'),
  });

export const outputOption = { ...single('The output folder, in place of the spec\'s "output"'), alias: 'o' };

export function specOptions({ spec, env, component, output, offline, allowExec }: SpecOptions): SpecOptions {
  return { spec, env, component, output, offline, allowExec, onProgress: showProgress };
}

export const exitCodeOf = ({ ok, failed }: VerifyReport): number =>
  Math.max(ok ? 0 : 1, ...failed.map(({ exitCode }) => exitCode));
