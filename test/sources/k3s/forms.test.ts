import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { generate, verify } from '../../../src/index.js';
import { INFRA, pod } from '../../support/charts.js';
import { codesOf } from '../../support/library.js';
import { deployment, kustomization, podOf, stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import {
  built,
  DEFAULT,
  deploy,
  lacksTools,
  listOf,
  OWN,
  repository,
  settle,
  SETTLED,
  shop,
} from '../support.js';
import { config, helmChart } from './support.js';

const helm = { chart: 'charts/shop' };
const release = [helmChart({ valuesContent: stringify(listOf(OWN)) }), config()];

describe.skipIf(lacksTools)('a HelmChart', () => {
  it('is patched by a Component, in its config', async () => {
    const p = repository(
      { k3s: 'apps', via: 'deploy', helm },
      { ...kustomization('apps', release), ...deploy('apps') },
    );
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(built(p, 'deploy', 'HelmChart')).toEqual(release[0]);
    expect(p.pods(built(p, 'deploy', 'HelmChartConfig').spec.valuesContent)).toEqual({
      'shop-web': [OWN, INFRA],
    });
  });

  it('does not tell that the workloads of other folders are not deployed', async () => {
    const files = { 'server/shop.yaml': release[0], 'apps/web.yaml': deployment('web') };
    const p = repository({ select: { kind: 'Deployment' } }, files);
    await generate();
    expect(podOf(p.yaml('apps/web.yaml')).tolerations).toEqual([INFRA]);
  });

  it('is generated before its "via" is written, and fails verify until then', async () => {
    repository({ k3s: 'apps', via: 'later', helm }, kustomization('apps', release));
    expect((await generate()).files[0]).toMatchObject({
      name: 'generated/app/kustomization.yaml',
      status: 'created',
    });
    expect(codesOf(await verify())).toContain('not-found');
  });

  it('takes a values file through a Secret, and fails until it lists that', async () => {
    const p = repository({ k3s: '.', via: '.', emit: 'values', helm }, kustomization('.', release));
    expect(JSON.stringify(await generate({ wire: false }))).toMatch(
      /secretGenerator.*HelmChartConfig.*spec.valuesSecrets/,
    );
    expect(codesOf(await verify())).toContain('missing');
    const [name, options] = ['shop-tolerations', { disableNameSuffixHash: true }];
    const secretGenerator = [{ name, namespace: 'shop', files: ['generated/app/values.yaml'], options }];
    const wired = config({ valuesSecrets: [{ name, keys: ['values.yaml'] }] });
    p.write(kustomization('.', [release[0], wired], { secretGenerator }));
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(p.pods(atob(built(p, '.', 'Secret').data['values.yaml']))).toEqual({ 'shop-web': [OWN, INFRA] });
  });

  it('deploys a helm source whose values it reads, and fails until it reads ours', async () => {
    const options = { disableNameSuffixHash: true };
    const secret = (name, file) => ({ name, namespace: 'shop', files: [`values.yaml=${file}`], options });
    const reading = (...secretGenerator) =>
      kustomization(
        '.',
        [helmChart({ valuesSecrets: secretGenerator.map(({ name }) => ({ name, keys: ['values.yaml'] })) })],
        { secretGenerator },
      );
    const own = secret('own', 'own.yaml');
    const p = repository(
      { helm: { ...helm, release: 'shop', namespace: 'shop', values: ['own.yaml'] } },
      { 'own.yaml': listOf(OWN), ...reading(own) },
    );
    await generate({ wire: false });
    expect(codesOf(await verify())).toContain('missing');
    p.write(reading(own, secret('ours', 'generated/app/values.yaml')));
    expect((await verify()).workloads).toMatchObject([{ name: 'shop-web', status: 'ok' }]);
  });

  it('is rendered from chartContent with its settings, and a pod without a value fails', async () => {
    const extra = `{{ if .Values.extra }}\n${pod('{{ .Release.Namespace }}-extra')}{{ end }}`;
    const p = repository({ k3s: 'shop.yaml', emit: 'in-place' }, shop({ extra }));
    p.exec(tools.helm4, ['package', 'charts/shop']);
    const chartContent = readFileSync('shop-1.0.0.tgz', 'base64');
    p.write({
      'shop.yaml': stream(helmChart({ chartContent, targetNamespace: 'there', set: { extra: 'true' } })),
    });
    expect(codesOf(await generate())).toEqual(['unreached']);
    expect(p.pods(p.yaml('shop.yaml').spec.valuesContent)).toEqual({ 'shop-web': [DEFAULT, INFRA] });
    expect((await verify()).workloads).toMatchObject([
      { name: 'there-extra', status: 'failed' },
      { name: 'shop-web', status: 'ok' },
    ]);
  });
});
