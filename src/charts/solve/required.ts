import type { Path } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import type { Slot } from '../../kube/workload.js';
import type { ReleaseProbe } from '../probe/probe.js';
import { isHarmful } from '../probe/questions.js';
import type { Solution } from './solve.js';

type Rendered = Pick<Solution, 'assignments' | 'rendered'>;

/** How many steps two paths share at their start. */
function shared(one: Path, other: Path): number {
  const differs = one.findIndex((step, index) => step !== other[index]);
  return differs === -1 ? one.length : differs;
}

/** Where values mirror a part of a resource, the paths to its fields end alike in both. */
function mirrored({ lacks = [], fields }: Slot, assignments: readonly Assignment[]): Assignment[] {
  const field = Object.values(fields).find((held) => held?.value)?.path;
  if (!field || lacks.length === 0) return [];
  const likeness = (path: Path): number => shared(path.toReversed(), field.toReversed());
  const [closest = []] = assignments.map(({ path }) => path).sort((a, b) => likeness(b) - likeness(a));
  return lacks.flatMap(({ path, wanted }) => {
    const fork = shared(path, field);
    const up = field.length - fork;
    if (likeness(closest) < up) return [];
    return { path: [...closest.slice(0, -up), ...path.slice(fork)], value: wanted };
  });
}

/**
 * Values that bring a part of a resource into being must also give it what its CRD requires, such as `containers`.
 * Where the chart does not pass that on, the part is left for a patch after rendering.
 */
export async function withRequired(probe: ReleaseProbe, solution: Rendered): Promise<Rendered> {
  const slots = solution.rendered.flatMap((workload) => workload?.slots ?? []);
  const required = slots.flatMap((slot) => mirrored(slot, solution.assignments));
  if (required.length === 0) return solution;
  const assignments = [...solution.assignments, ...required];
  const trial = await probe.attempt(assignments, true);
  const isSound = trial.ok && !trial.sideEffects.some(isHarmful);
  return isSound ? { assignments, rendered: trial.workloads } : solution;
}
