import { expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { chart } from '../support/charts.js';
import { codesOf, enter } from '../support/library.js';
import { exists } from '../support/objects.js';
import { objectsOf, tools } from '../support/project.js';

const tolerations = [exists('ours')];
const HEAD =
  'apiVersion: actions.github.com/v1alpha1\nkind: AutoscalingRunnerSet\nmetadata: {name: builds}\nspec:\n';

function enterChart(values, lines) {
  return enter({
    ...chart('chart', { values, templates: { runners: `${HEAD}  githubConfigSecret: builds\n${lines}\n` } }),
    'tolerate.yaml': { tolerations, components: { app: { helm: { chart: 'chart' } } } },
  });
}

it.skipIf(!tools.helm4)('gives a part that the values make what its CRD requires', async () => {
  const p = enterChart(
    { template: { spec: { containers: [{ name: 'runner' }] } }, listenerTemplate: {} },
    '  template: {{ toJson .Values.template }}\n{{- with .Values.listenerTemplate }}\n  listenerTemplate:\n    {{- toYaml . | nindent 4 }}\n{{- end }}',
  );
  await generate();
  expect(objectsOf(p.read('generated/app/values.yaml'))).toEqual([
    {
      template: { spec: { tolerations } },
      listenerTemplate: { spec: { tolerations, containers: [{ name: 'listener' }] } },
    },
  ]);
  expect((await verify()).ok).toBe(true);
});

it.skipIf(!tools.helm4 || !tools.kustomize)('patches that in where no value gives it', async () => {
  const p = enterChart(
    { tolerations: [] },
    '{{- with .Values.tolerations }}\n  listenerTemplate: {spec: {tolerations: {{ toJson . }} }}\n{{- end }}',
  );
  expect(codesOf(await generate())).toContain('unreached');
  expect((await verify()).workloads[0].details).toEqual([
    'lacks spec.listenerTemplate.spec.containers, which its CRD requires',
  ]);
  p.write({
    'tolerate.yaml': { tolerations, components: { app: { helm: { chart: 'chart', postRender: true } } } },
  });
  await generate();
  expect((await verify()).ok).toBe(true);
});
