import { remembered } from '../../kube/memo.js';
import { sortedJson } from '../../kube/path.js';
import type { Slot } from '../../kube/workload.js';
import { type ChartPart, templatesOf } from '../fetch/chart-tree.js';
import type { Release } from '../release.js';
import { loadValues } from '../values.js';
import type { RenderedWorkload, Trial } from './questions.js';

// Two releases of a chart have one shape where nothing that a template could branch on tells them apart.

const quoted = new WeakMap<readonly ChartPart[], Set<string>>();

/** The words that the templates could compare a value with. */
const wordsOf = (parts: readonly ChartPart[]): Set<string> =>
  remembered(quoted, parts, () => {
    const texts = [...templatesOf(parts).values()];
    return new Set(texts.flatMap((text) => text.match(/(?<=")[^"\s]+(?=")/g) ?? []));
  });

/** Equal for releases that render the same pods, and differ only in free text and in numbers above one. */
export function shapeOf(
  release: Release,
  parts: readonly ChartPart[],
  workloads: readonly RenderedWorkload[],
): string {
  const { name, namespace, kubeVersion, apiVersions, flags, values, stubs, overrides } = release;
  const words = wordsOf(parts);
  const blurred = (_: string, value: unknown): unknown => {
    if (typeof value === 'number') return Math.min(value, 2);
    const isFreeText =
      typeof value === 'string' && value !== '' && !words.has(value) && !value.includes('{{');
    return isFreeText ? '*' : value;
  };
  const stacks = [values, stubs ? [stubs] : [], overrides].map((stack) => loadValues(stack));
  const pods = workloads.map(({ template, kind, slots }) => [
    template,
    kind,
    slots.map((each) => each.tolerations),
  ]);
  const blurredValues = JSON.stringify(JSON.parse(sortedJson([name, namespace, stacks])), blurred);
  return blurredValues + JSON.stringify([kubeVersion, apiVersions, flags, pods]);
}

/** A sibling's trial of tolerations, for these workloads. Undefined where it touches more than their lists. */
export function borrowed(trial: Trial, own: readonly RenderedWorkload[]): Trial | undefined {
  if (!trial.ok) return trial;
  const isWhole = own.every(({ slots }, index) => trial.workloads[index]?.slots.length === slots.length);
  if (trial.sideEffects.length > 0 || !isWhole) return undefined;
  const workloads = own.map((workload, index) => ({
    ...workload,
    slots: workload.slots.map((slot, place) => {
      const { tolerations } = trial.workloads[index]?.slots[place] as Slot;
      return { ...slot, tolerations, fields: { ...slot.fields, tolerations } };
    }),
  }));
  return { ...trial, workloads };
}
