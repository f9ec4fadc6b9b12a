import type { Argv } from 'yargs';
import type { GenerateResult } from '../../commands/generate.js';
import { error, startOf, warning } from '../../diagnostics/diagnostic.js';
import { count, listed } from '../../diagnostics/format.js';
import { SETTING } from '../../kube/workload.js';
import { asJson, componentCell } from '../../reports/table.js';
import { exitCodeOf, flag, formatOption, outputOption, single, specOptions, withSpec } from '../options.js';
import { print, say, sayFindings, show } from '../terminal.js';

/** The files that `--stdout` prints, without their secrets. */
async function previewOf({ files }: GenerateResult): Promise<{ name: string; text: string }[]> {
  const { withoutSecrets } = await import('../../reports/secrets.js');
  return files.flatMap(({ name, after, isLedger, isPrivate }) => {
    if (isLedger || after === null) return [];
    const text = isPrivate ? '# This file may hold secrets, and is not shown.\n' : withoutSecrets(after);
    const fix = 'to get the whole of it, run without --stdout';
    if (text !== after)
      sayFindings([warning('holds-secret', `secrets are left out of what is printed for ${name}`, fix)]);
    return { name, text };
  });
}

async function printStream(result: GenerateResult): Promise<void> {
  const parts = (await previewOf(result)).map(
    ({ name, text }) =>
      `---\n# Source: ${name.replace(/[\r\n]/g, ' ')}\n${text.replace(/^\uFEFF/, '').replace(/(?<=.)$/, '\n')}`,
  );
  print(parts.join(''));
}

async function reportCheck({ files, upToDate }: GenerateResult): Promise<void> {
  if (upToDate) return say(`${count(files.filter(({ isLedger }) => !isLedger).length, 'file')} up to date`);
  const { unifiedDiff } = await import('../../reports/diff.js');
  const stale = files.filter(({ status }) => status !== 'unchanged');
  const shown = stale.every(({ isLedger }) => isLedger) ? stale : stale.filter(({ isLedger }) => !isLedger);
  show(shown.map(unifiedDiff).join(''));
  const states = { created: 'missing', updated: 'stale', removed: 'no longer generated', unchanged: '' };
  const fix = 'run "tolerate generate"';
  sayFindings(
    shown.map(({ name, status }) => error('stale', `this file is ${states[status]}`, fix, startOf(name))),
  );
}

function reportWrites({ files, wiring, workloads }: GenerateResult): void {
  const settings = workloads.flatMap(({ kind, component, name, skipped }) =>
    kind === SETTING && !skipped ? `${component}: ${name}` : [],
  );
  const shown = files.filter(({ isLedger }) => !isLedger);
  const changed = shown.filter(({ status }) => status !== 'unchanged');
  const lines = [
    ...changed.map(({ status, name }) => `${status} ${name}`),
    ...(changed.length > 0 && settings.length > 0
      ? [
          `also set these chart values, for pods that are made at run time: ${listed([...new Set(settings)], 8)}`,
        ]
      : []),
    ...wiring.flatMap((step) => (step.reason ? [] : `wire in ${componentCell(step)}: ${step.line}`)),
  ];
  say(lines.length > 0 ? lines.join('\n') : `${count(shown.length, 'file')} up to date`);
}

async function printJson(result: GenerateResult, hasTexts = false): Promise<void> {
  const { files, ...rest } = result;
  const texts = new Map((hasTexts ? await previewOf(result) : []).map(({ name, text }) => [name, text]));
  const named = files
    .filter(({ isLedger }) => !isLedger)
    .map(({ name, status }) => ({ name, status, text: texts.get(name) }));
  show(asJson({ files: named, ...rest }));
}

export const addGenerate = (cli: Argv): Argv =>
  cli.command(
    'generate [spec]',
    'Write the Helm values and Kustomize patches, wire them in, and check every pod',
    (yargs) =>
      withSpec(yargs)
        .options({
          output: outputOption,
          check: flag('Write nothing: print the diff, and also exit 1 if there is one'),
          base: single('With --check: check only the apps that have changed since this Git revision'),
          stdout: flag('Write nothing: print the files as one stream'),
          wire: {
            ...flag('Add the output to your kustomizations and releases. --no-wire only prints those edits'),
            defaultDescription: 'on, unless -o or --stdout is given',
          },
          'keep-going': flag('Write the components that work, even if others fail'),
          format: formatOption('text', 'json'),
          depfile: single('Also write a make rule that names every input'),
        })
        .conflicts({ check: ['stdout', 'depfile'], stdout: 'depfile' })
        .example('$0 generate', 'Read tolerate.yaml, and exit 1 unless every pod is right')
        .example('$0 generate inventory/prod/group_vars', "Read kubespray's *_tolerations variables")
        .example(
          '$0 generate --check --env prod',
          'In CI: fail if prod is stale, or a pod of it is not right',
        ),
    async (argv) => {
      const { generate } = await import('../../commands/generate.js');
      const { lastLineOf } = await import('../../reports/verify.js');
      // A check writes nothing, so one broken component need not hide the others.
      const { check, base, stdout, depfile, wire, keepGoing = check } = argv;
      const result = await generate({ ...specOptions(argv), check, base, stdout, depfile, wire, keepGoing });
      sayFindings(result.findings);
      if (argv.format === 'json') await printJson(result, stdout);
      else if (stdout) await printStream(result);
      else if (check) await reportCheck(result);
      else reportWrites(result);
      if (argv.format !== 'json') say(lastLineOf(result));
      process.exitCode = exitCodeOf(result);
    },
  );
