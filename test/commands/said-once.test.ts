import { describe, expect, it } from 'vitest';
import { formatDiagnostic, generate, verify } from '../../src/index.js';
import {
  fluxKustomization,
  helmRelease,
  lacksTools,
  listOf,
  OWN,
  repository,
  valuesPatch,
} from '../sources/support.js';
import { enter, failureOf } from '../support/library.js';
import { kustomization } from '../support/objects.js';

const NAMES = ['a', 'b', 'c', 'd'];

function sharedBy(overlay, emit = 'in-place') {
  const clusters = NAMES.flatMap((name) => [
    [`clusters/${name}/apps.yaml`, fluxKustomization(`./${name}`)],
    [`${name}/kustomization.yaml`, { resources: ['../apps'], ...overlay }],
  ]);
  return repository(
    { flux: 'apps', emit },
    { ...kustomization('apps', [helmRelease()]), ...Object.fromEntries(clusters) },
  );
}

const printed = ({ findings }) => findings.map(formatDiagnostic);

it('a fault of several environments is said once, with their names', async () => {
  enter({
    'tolerate.yaml': {
      environments: { prod: {}, test: {} },
      components: { app: { manifests: 'gone.yaml' } },
    },
  });
  const { diagnostics, message } = await failureOf(generate());
  expect(diagnostics).toMatchObject([{ environment: null, environments: ['prod', 'test'] }]);
  expect(message).toContain('met in 2 environments: prod, test');
});

describe.skipIf(lacksTools)('a fault of a release that clusters share is said once', () => {
  const IN_ALL = /met in 4 deployers: .*clusters\/a\/apps.yaml.*, and 1 more/;

  it.each([
    [
      'they cannot be built',
      { patches: [{ target: { kind: 'HelmRelease' }, patch: '- {op: remove, path: /none}' }] },
    ],
    ['their values break the chart', { patches: [valuesPatch({ web: 'text' })] }],
  ])('where %s', async (_, overlay) => {
    sharedBy(overlay);
    for (const command of [generate, verify])
      expect(printed(await command())).toEqual([expect.stringMatching(IN_ALL)]);
  });

  it('where each hides our value', async () => {
    sharedBy({ patches: [valuesPatch(listOf(OWN))] });
    expect(printed(await generate())).toEqual([
      expect.stringMatching(IN_ALL),
      expect.stringMatching(/lacks \S+ in .*, and 1 more/),
    ]);
  });

  it('where none takes our output', async () => {
    sharedBy({}, 'component');
    await generate({ wire: false });
    const { workloads } = await verify();
    expect(workloads[0].details).toEqual([expect.stringMatching(/^lacks \S+ in .*, and 1 more$/)]);
  });
});
