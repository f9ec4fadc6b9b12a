import { error } from '../../diagnostics/diagnostic.js';
import { ToolError } from '../../diagnostics/failure.js';
import { type Helm, messageOf, templateArguments } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import { withScratch } from '../../io/scratch.js';
import type { Chart } from '../fetch/chart-files.js';
import type { Release } from '../release.js';
import type { ValuesText } from '../values.js';
import { blamesChart } from './blame.js';

export function unsteadyHelm(result: Finished): ToolError {
  const message = `helm failed on a release that it has rendered before:\n${messageOf(result)}`;
  return new ToolError(
    error('tool-failed', message, 'fix the error that helm reports, and run tolerate again'),
  );
}

function runTemplate(
  helm: Helm,
  chart: Chart,
  release: Release,
  ours: readonly ValuesText[],
  mode: Mode,
): Promise<Finished> {
  const { name, namespace, kubeVersion, apiVersions, values, stubs, overrides } = release;
  const upgrade = mode !== 'install';
  const flags = [
    ...release.flags,
    ...(upgrade ? mode.standIns : []).map((path) => `--set-string=${path}=stand-in`),
  ];
  const stack = [...values, ...(stubs ? [stubs] : []), ...ours, ...overrides];
  return withScratch(async (scratch) => {
    const valuesFiles = stack.map(({ text }, index) => scratch.write(`${index}.yaml`, text));
    const request = {
      release: name,
      namespace,
      chart: chart.path,
      kubeVersion,
      apiVersions,
      valuesFiles,
      flags,
      upgrade,
    };
    const result = await helm.run(templateArguments(request));
    const stderr = valuesFiles.reduce(
      (text, file, index) => text.replaceAll(file, () => stack[index]?.name ?? ''),
      result.stderr,
    );
    return { ...result, stderr };
  });
}

/**
 * Runs `helm template` with `ours` between the user's values and those that outrank ours. A failure is taken for
 * the chart's answer, and cached. So one that does not point into the chart is returned only if the plain render
 * still works, and the failure then comes again.
 */
export async function renderRelease(
  helm: Helm,
  chart: Chart,
  release: Release,
  ours: readonly ValuesText[],
  mode: Mode,
): Promise<Finished> {
  const result = await runTemplate(helm, chart, release, ours, mode);
  const isPlain = ours.length === 0 && mode === 'install';
  if (result.ok || isPlain || blamesChart(result.stderr)) return result;
  const plain = await runTemplate(helm, chart, release, [], 'install');
  if (!plain.ok) throw unsteadyHelm(plain);
  const again = await runTemplate(helm, chart, release, ours, mode);
  if (again.ok || again.stderr === result.stderr || blamesChart(again.stderr)) return again;
  throw unsteadyHelm(again);
}

/** How a release is rendered: as an install, or as an upgrade with stand-ins at these values paths. */
export type Mode = 'install' | { standIns: string[] };
