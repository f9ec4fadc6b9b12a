import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { dataAt, formatPath, getAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import type { Assignment } from '../../kube/values.js';
import type { Layer } from '../../spec/model.js';
import type { PoolChoice } from '../pools/choice.js';
import { nullsFor } from '../pools/pin.js';
import { labelsIn, runOnIn, withLabels } from './settings.js';

function refuseClash(selector: Labels, place: string, { pools, at }: PoolChoice): void {
  const clashes = pools.map(({ name, labels }) =>
    Object.keys(labels)
      .filter((key) => (getAt(selector, [key]) ?? labels[key]) !== labels[key])
      .map((key) => ({ key, has: `pool "${name}" has ${key}=${labels[key]}` })),
  );
  const [first] = clashes.flat();
  if (!first || clashes.some((each) => each.length === 0)) return;
  const message = `the values select ${first.key}=${selector[first.key]} at ${place}, and ${first.has}`;
  const nulls = nullsFor([...new Set(clashes.flat().map(({ key }) => key))]);
  const fix = `to move the pods, add "${nulls}" beside runOn. Or change the values, or use allowOn`;
  throw badInput('pool-clash', message, fix, at);
}

export function planUnseen(
  layers: readonly Layer[],
  places: readonly Assignment[],
  findings: Diagnostic[],
): Assignment[] {
  const [labels, runOn] = [labelsIn(layers), runOnIn(layers)];
  const pool = runOn?.pools.length === 1 ? runOn.pools[0] : undefined;
  const value = { ...Object.fromEntries(labels.map(({ key, value }) => [key, value])), ...pool?.labels };
  for (const place of places) {
    const [present, name] = [dataAt(place, 'value') as Labels, formatPath(place.path)];
    if (runOn) refuseClash(withLabels(present, labels), name, runOn);
    const stuck = labels.find(({ key }) => value[key] === null && getAt(present, [key]) !== undefined);
    if (!stuck) continue;
    const message = `the values select ${stuck.key}=${present[stuck.key]} at ${name}, and Helm drops a key for a null only if the chart itself has that key`;
    throw badInput('cannot-pin', message, 'delete the key from your values, or add "chart"', stuck.at);
  }
  if (!pool && labels.length === 0) return [];
  const paths = places.map(({ path }) => formatPath(path)).join(', ') || 'nothing';
  const nulls = Object.values(value).includes(null)
    ? '. A null stays in the pod unless the chart has that key'
    : '';
  const message = `without a chart, ${pool ? 'runOn' : 'nodeSelector'} can only set ${paths}, unchecked, and would pin a DaemonSet too${nulls}`;
  findings.push(
    warning('not-checked', message, 'add "chart", or use allowOn', pool ? runOn?.at : labels[0]?.at),
  );
  return places.map(({ path }) => ({ path, value }));
}
