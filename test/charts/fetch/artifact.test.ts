import { describe, expect, it } from 'vitest';
import { generate } from '../../../src/index.js';
import { lacksTools } from '../../sources/support.js';
import { CHART_LAYER, chartServer, packedWeb } from '../../support/chart-server.js';
import { codesOf, failureOf } from '../../support/library.js';
import { helms, tools } from '../../support/project.js';
import { FLUX, fromOciRepository, renderedCopies, setUp } from './support.js';

const OTHER_LAYER = 'application/vnd.example.chart.tar+gzip';

async function release(specOf, helm) {
  const server = await chartServer();
  const digest = server.publish('1.0.0', { more: { [OTHER_LAYER]: packedWeb('1.0.0', 'other') } });
  server.publish('1.1.0', { tag: 'latest' });
  server.publish('1.2.0', { tag: 'stable' });
  server.publish('1.3.0', { tag: 'v1.3.0' });
  server.publish('2.0.0-rc.1');
  server.publish('3.0.0+a', { tag: '3.0.0_a', key: 'build' });
  setUp(FLUX, {
    files: fromOciRepository({ url: `${server.oci}/web`, insecure: true, ...specOf(digest) }),
    helm,
  });
}

describe.skipIf(lacksTools)('the chart of an OCIRepository', () => {
  it.each([
    [{}, 'v1.1.0'],
    [{ ref: { tag: 'stable' } }, 'v1.2.0'],
    [{ ref: { tag: '3.0.0_a' } }, 'build'],
    [{ ref: { semver: '1.x', tag: 'stable' } }, 'v1.3.0'],
    [{ ref: { semver: '>= 1.0.0-0', semverFilter: '-rc' } }, 'v2.0.0-rc.1'],
    [{ ref: { semver: '*' } }, 'v1.3.0'],
    [{ ref: { semver: '*' }, layerSelector: { mediaType: CHART_LAYER, operation: 'copy' } }, 'build'],
    [{ ref: { tag: '1.0.0' }, layerSelector: { mediaType: OTHER_LAYER } }, 'other'],
  ])('with %j is %s', async (spec, key) => {
    await release(() => spec);
    expect(await renderedCopies()).toEqual([key]);
  });

  it.skipIf(!tools.helm3).each(helms)(
    'is that of its digest before all else, with helm $major',
    async ({ helm }) => {
      await release((digest) => ({ ref: { digest, semver: '3.x', tag: 'stable' } }), helm);
      expect(await renderedCopies()).toEqual(['v1.0.0']);
    },
  );

  it('gets a warning for a tag that can move', async () => {
    await release(() => ({}));
    const { findings } = await generate();
    expect(findings.find(({ code }) => code === 'version-range').message).toContain('"latest"');
  });

  it('is refused by its tag where there is no such tag', async () => {
    await release(() => ({ ref: { tag: 'edge' } }));
    const failure = await failureOf(generate());
    expect([codesOf(failure), failure.message]).toEqual([
      ['chart-unavailable'],
      expect.stringContaining('the tag edge'),
    ]);
  });
});
