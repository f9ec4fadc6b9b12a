import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { applications } from '../manifests.js';
import { peakMegabytes, run, sideBySide, tolerate, write } from '../measure.js';

export const needs = ['kustomize'];

/** Large enough that start-up does not hide how the rest grows. */
const SMALL = {
  components: { components: 200, environments: 1, workloads: 5 },
  environments: { components: 5, environments: 40, workloads: 5 },
  workloads: { components: 1, environments: 1, workloads: 4000 },
};

const named = (count, prefix, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [prefix + index, make(prefix + index)]));

function prepare(cwd, env, { components, environments, workloads }) {
  const spec = {
    components: named(components, 'c', (name) => ({
      manifests: write(join(cwd, `${name}.yaml`), applications(workloads)),
    })),
    environments: named(environments, 'e', (name) => ({ tolerations: [`tier=${name}:NoSchedule`] })),
  };
  write(join(cwd, 'tolerate.yaml'), JSON.stringify(spec, null, 1));
  const fresh = (step) => () => {
    rmSync(join(cwd, 'generated'), { recursive: true, force: true });
    return step(tolerate('generate'), { cwd, env }, cwd);
  };
  return { seconds: fresh((...args) => run(...args).seconds), megabytes: fresh(peakMegabytes) };
}

export default function measure({ kustomize, scratch }) {
  const env = { TOLERATE_KUSTOMIZE: kustomize };
  return Object.entries(SMALL).flatMap(([what, size]) => {
    const small = prepare(join(scratch, `few-${what}`), env, size);
    const large = prepare(join(scratch, `many-${what}`), env, { ...size, [what]: size[what] * 10 });
    const common = { peerName: `itself on ${size[what]}`, target: 11 };
    const work = `\`generate\` on ${size[what] * 10} ${what}`;
    return [
      { work, ...common, ...sideBySide(large.seconds, small.seconds, 1) },
      { work: `${work}, memory`, ...common, unit: 'MB', ...sideBySide(large.megabytes, small.megabytes, 1) },
    ];
  });
}
