import { templateArguments, type Helm } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import { withScratch } from '../../io/scratch.js';
import type { Mode } from './baseline.js';
import type { Chart } from '../fetch/chart.js';
import type { Release } from '../release.js';
import type { ValuesText } from '../values.js';

/** Runs `helm template` with `ours` between the user's values and those that outrank ours. */
export function renderRelease(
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
