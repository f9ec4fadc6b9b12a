import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { workloadsIn } from '../../src/fields/workloads.js';
import { generate } from '../../src/index.js';
import { planner } from '../../src/plan/plan.js';
import { compare } from '../../src/prove/compare.js';
import { knownKinds } from '../../src/sources/index.js';
import { itReports, specOf } from '../support/diagnostics.js';
import { deployment, exists, kustomization, timed } from '../support/objects.js';
import { tools } from '../support/project.js';
import { root } from '../support/tools.js';

const read = (...objects) => workloadsIn(objects, knownKinds());
const web = (tolerations) => deployment('web', { tolerations });
const [own, limited] = [{ operator: 'Exists' }, timed('a', 60)];

it.each([
  ['doubled', web([limited, own, limited])],
  ['misordered', web([own, limited])],
  ['not-rendered', deployment('other')],
  ['unwanted', web([limited, own, exists('b')])],
])('tells of a render that it is %s', (code, rendered) => {
  const layers = [{ name: 'top', additions: [{ tolerations: [limited] }] }];
  const plans = read(web([own])).map(planner({ layers, rules: [] }, [], []));
  expect(compare(plans, read(rendered))[0].differences).toMatchObject([{ code }]);
});

describe.skipIf(!tools.kustomize)('with kustomize', () => {
  const base = kustomization('base', [web()]);
  itReports(
    () => generate(),
    [
      [
        'source-failed',
        'base',
        { ...kustomization('base', [web(), web()]), ...specOf({ kustomize: 'base' }) },
      ],
      [
        'arrangement',
        'does not give what the spec asks for',
        {
          ...base,
          ...specOf({ kustomize: 'base' }, { templates: 't' }),
          't/overlay.yaml.hbs': `${readFileSync(join(root, 'templates/overlay.yaml.hbs'))}namePrefix: x-\n`,
        },
      ],
    ],
  );
});
