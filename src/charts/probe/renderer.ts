import { type ToolError, toolFailure } from '../../diagnostics/failure.js';
import { type Helm, messageOf, templateArguments } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import { withScratch } from '../../io/scratch.js';
import type { Chart } from '../fetch/chart-files.js';
import { type Release, valuesStack } from '../release.js';
import { blamesChart } from './blame.js';

/** How a release is rendered: as an install, or as an upgrade with stand-ins at these values paths. */
export type Mode = 'install' | { standIns: string[] };

export function unsteadyHelm(result: Finished): ToolError {
  const message = `helm failed on a release that it has rendered before:\n${messageOf(result)}`;
  return toolFailure('tool-failed', message, 'fix the error that helm reports, and run tolerate again');
}

function runTemplate(helm: Helm, chart: Chart, release: Release, mode: Mode): Promise<Finished> {
  const upgrade = mode !== 'install';
  const standIns = (upgrade ? mode.standIns : []).map((path) => `--set-string=${path}=stand-in`);
  const flags = [...release.flags, ...standIns];
  const stack = valuesStack(release);
  return withScratch(async (scratch) => {
    const valuesFiles = stack.map(({ text }, index) => scratch.write(`${index}.yaml`, text));
    const request = { ...release, release: release.name, chart: chart.path, valuesFiles, flags, upgrade };
    const result = await helm.run(templateArguments(request));
    const stderr = valuesFiles.reduce(
      (text, file, index) => text.replaceAll(file, () => stack[index]?.name ?? ''),
      result.stderr,
    );
    return { ...result, stderr };
  });
}

/**
 * Runs `helm template`. A failure is taken for the chart's answer, and cached. So one that does not point into the
 * chart is returned only if the plain render still works, and the failure then comes again.
 */
export async function renderRelease(
  helm: Helm,
  chart: Chart,
  release: Release,
  mode: Mode,
): Promise<Finished> {
  const result = await runTemplate(helm, chart, release, mode);
  const isPlain = !release.ours && mode === 'install';
  if (result.ok || isPlain || blamesChart(result.stderr)) return result;
  const plain = await runTemplate(helm, chart, { ...release, ours: undefined }, 'install');
  if (!plain.ok) throw unsteadyHelm(plain);
  const again = await runTemplate(helm, chart, release, mode);
  if (again.ok || again.stderr === result.stderr || blamesChart(again.stderr)) return again;
  throw unsteadyHelm(again);
}
