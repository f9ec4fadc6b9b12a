import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { INFRA } from '../support/charts.js';
import { objectsOf, project, tools } from '../support/project.js';
import { root } from '../support/tools.js';
import { built, lacksTools } from './support.js';

const WANTED = [{ key: 'CriticalAddonsOnly', operator: 'Exists' }, INFRA];

function run(name) {
  const p = project();
  cpSync(join(root, 'examples', name), p.dir, {
    recursive: true,
    filter: (path) => basename(path) !== 'generated',
  });
  const commands = [['generate'], ['generate', '--check'], ['verify']];
  expect(commands.map((args) => p.run(args).status)).toEqual([0, 0, 0]);
  return p;
}

it.skipIf(lacksTools)('flux: the cluster gets the values, and a post-renderer for the CronJob', () => {
  const { spec } = built(run('flux'), 'clusters/prod');
  expect(spec.values).toEqual({ web: { replicas: '${REPLICAS:=2}', tolerations: WANTED } });
  expect(spec.postRenderers[0].kustomize.patches[0].target.name).toBe('shop-cleanup');
});

it.skipIf(lacksTools)('argocd: the values string is edited in place', () => {
  const { values } = run('argocd').yaml('apps/shop.yaml').spec.source.helm;
  expect(parse(values)).toEqual({ web: { replicas: 2, tolerations: WANTED } });
});

it.skipIf(lacksTools)('k3s: the HelmChartConfig is edited in place', () => {
  const [helmChart, config] = objectsOf(run('k3s').read('manifests/shop.yaml'));
  expect(helmChart.spec.valuesContent).toBeUndefined();
  expect(parse(config.spec.valuesContent)).toEqual({ web: { replicas: 2, tolerations: WANTED } });
});

it.skipIf(lacksTools || !tools.helmfile)('helmfile: helmfile itself renders the tolerations', () => {
  const env = { ...process.env, HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' };
  const args = ['template', '--skip-deps', '--environment=prod', `--helm-binary=${tools.helm4}`];
  const { spec } = parse(run('helmfile').exec(tools.helmfile, args, { env }));
  expect([spec.replicas, spec.template.spec.tolerations]).toEqual([3, WANTED]);
});
