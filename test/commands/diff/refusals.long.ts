import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { diff } from '../../../src/index.js';
import { OWN } from '../../sources/support.js';
import { INFRA } from '../../support/charts.js';
import { hasControlPlane, startControlPlane } from '../../support/control-plane.js';
import { exists, stream, timed, workload } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import { changing, withSpec } from './support.js';

it.skipIf(!hasControlPlane || !tools.kubectl)(
  'diff says "cannot be applied" where a real API server refuses',
  async () => {
    const placement = fc.record({
      tolerations: fc.subarray([OWN, INFRA, timed('slow', 60)]).chain((some) =>
        fc.constantFrom(
          some,
          some,
          some.toReversed(),
          some.map((each) => (each.key === 'slow' ? timed('slow', 5) : each)),
        ),
      ),
      nodeSelector: fc.constantFrom(undefined, undefined, undefined, { pool: 'a' }),
    });
    const shapes = fc.sample(
      fc.tuple(
        fc.constantFrom('Pod', 'Pod', 'Job', 'suspended', 'Deployment'),
        placement,
        placement,
        fc.nat(9),
      ),
      { seed: 1, numRuns: 120, unbiased: true },
    );
    const objectsAt = (side) =>
      shapes.map(([kind, before, after, fault], index) => {
        const invalid = fault === 0 && {
          tolerations: [...after.tolerations, { ...exists('bad'), value: 'x' }],
        };
        const pod = {
          ...(side ? { ...after, ...invalid } : before),
          ...(kind !== 'Deployment' && { restartPolicy: 'Never' }),
        };
        const object = workload(kind === 'suspended' ? 'Job' : kind, `w${index}`, pod);
        if (kind === 'Deployment')
          Object.assign(object.spec, { selector: { matchLabels: { a: 'b' } } }).template.metadata = {
            labels: { a: 'b' },
          };
        return kind === 'suspended' ? withSpec(object, { suspend: true }) : object;
      });
    const cluster = await startControlPlane();
    onTestFinished(cluster.stop);
    cluster.kubectl(['apply', '-f', '-'], stream(...objectsAt(0)));
    const said = await (async () => cluster.kubectl(['apply', '-f', '-'], stream(...objectsAt(1))))().catch(
      ({ stdout }) => String(stdout),
    );
    const refused = shapes.map((_, index) => `w${index}`).filter((name) => !said.includes(`/${name} `));
    changing(objectsAt(0), objectsAt(1));
    const ours = (await diff()).workloads.filter(({ effect }) => effect === 'cannot be applied');
    expect(ours.map(({ name }) => name).sort()).toEqual(refused.sort());
    expect(refused.length).toBeGreaterThan(20);
  },
);
