import type { Position } from '../../diagnostics/diagnostic.js';
import { mergePatch } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import { labelProblems } from '../../kube/validation.js';
import type { Cursor, Named } from '../../spec/cursor.js';
import type { Definitions } from '../../spec/definitions.js';
import type { Layer } from '../../spec/model.js';
import type { TypedLayer } from '../../spec/typed.js';
import { settingsOf } from '../field.js';
import { readChoice, type PoolChoice } from '../pools/choice.js';
import { reportProblems } from '../tolerations/typed.js';

/** One key under `nodeSelector`. A null value takes it out. */
export interface TypedLabel {
  key: string;
  value: string | null;
  at: Position;
}

interface Setting {
  labels: TypedLabel[];
  runOn?: PoolChoice;
}

export function read(typed: TypedLayer, cursor: Cursor, definitions: Definitions): Setting | undefined {
  const runOn = readChoice('runOn', typed, cursor, definitions);
  const selector = typed.nodeSelector as Named<string>;
  const labels = Object.entries(selector ?? {}).flatMap(([key, value]) => {
    // The schema check blanks a value once it has reported it.
    if (value === undefined) return [];
    const label = cursor.in('nodeSelector', key);
    reportProblems(labelProblems(key, value ?? ''), { key }, label);
    return { key, value, at: label.keyAt };
  });
  return runOn || labels.length > 0 ? { labels, runOn } : undefined;
}

const settingsIn = (layers: readonly Layer[]): Setting[] => settingsOf(layers, 'nodeSelector');

/** The last word of the layers on each key. */
export const labelsIn = (layers: readonly Layer[]): TypedLabel[] => [
  ...new Map(settingsIn(layers).flatMap(({ labels }) => labels.map((each) => [each.key, each]))).values(),
];

export const runOnIn = (layers: readonly Layer[]): PoolChoice | undefined =>
  settingsIn(layers).findLast(({ runOn }) => runOn)?.runOn;

export const withLabels = (selector: Labels, labels: readonly TypedLabel[]): Labels =>
  mergePatch(selector, Object.fromEntries(labels.map(({ key, value }) => [key, value]))) as Labels;
