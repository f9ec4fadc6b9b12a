import { basename, dirname, join } from 'node:path';
import { renderedBy } from '../../charts/objects.js';
import { readValuesFile, releaseOf } from '../../charts/release.js';
import { badInput, ToolError } from '../../diagnostics/failure.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { showPath } from '../../io/paths.js';
import { lazy } from '../../kube/memo.js';
import type { DeployerReader } from '../../repo/deployer.js';

export const start: DeployerReader['start'] = ({ source, helm, component }, { repository, tree }) => {
  const release = source.type === 'helm' && releaseOf(helm, { name: component }, tree.context.specFolder);
  if (!release) return undefined;
  const { chart } = release;
  if ('path' in chart && !tree.files.kindOf(chart.path)) {
    const heads = [...repository.files].filter((file) => basename(file) === 'Chart.yaml');
    const [shown, known] = [showPath(chart.path), heads.map((file) => showPath(dirname(file)))];
    throw badInput('not-found', `there is no chart at ${shown}`, chooseFrom(shown, known), chart.at);
  }
  const values = helm.values.map((file) => readValuesFile(file, tree));
  const stack = release.stubs ? [...values, release.stubs] : values;
  const placed = (failure: unknown): never => {
    if (!(failure instanceof ToolError)) throw failure;
    throw new ToolError(failure.diagnostics.map((each) => ({ at: chart.at, ...each })));
  };
  return {
    path: 'path' in chart ? tree.files.physical(chart.path) : join(repository.root, chart.name),
    parts: [],
    isOpaque: true,
    namespace: release.namespace,
    chart: { values: values.flatMap(({ file }) => file ?? []) },
    objects: lazy(() => renderedBy({ ...release, values: stack }, tree.context).catch(placed)),
  };
};
