import { expect, it } from 'vitest';
import { project, tools } from '../../support/project.js';
import { adopt, chart, INFRA, scan } from './support.js';

it.skipIf(!tools.helmfile)('edits the values file that a release inherits from a template', () => {
  const repo = project({
    ...chart('web', 'web'),
    'helmfile.yaml': {
      templates: { usual: { chart: './web', values: ['values/{{ .Release.Name }}.yaml'] } },
      releases: [
        { name: 'a', inherit: [{ template: 'usual' }] },
        { name: 'b', inherit: [{ template: 'usual', except: ['values'] }] },
      ],
    },
    'values/a.yaml': { replicas: 1 },
    'values/b.yaml': { replicas: 1 },
  });
  expect(adopt(repo).status).toBe(0);
  expect(
    ['values/a.yaml', 'values/b.yaml', 'generated/b/values.yaml'].map((file) => repo.yaml(file).tolerations),
  ).toEqual([[INFRA], undefined, [INFRA]]);
});

it.skipIf(!tools.helmfile)('takes a release in an environment that installs it', () => {
  const repo = project({
    ...chart('web', 'web'),
    'helmfile.yaml.gotmpl': `
      environments: {dev: {}, prod: {}}
      ---
      releases:
        - {name: always, chart: ./web}
        - name: switched
          chart: ./web
          installed: {{ eq .Environment.Name "prod" }}
        {{- if eq .Environment.Name "prod" }}
        - {name: wrapped, chart: ./web}
        {{- end }}
    `,
  });
  const { names, components } = scan(repo);
  const environments = names.map((name) => components[name].helmfile.environment);
  expect(environments).toEqual(['dev', 'prod', 'prod']);
});

it.skipIf(!tools.helmfile)('keeps the list that a template gives one environment alone', () => {
  const repo = project({
    ...chart('web', 'web'),
    'helmfile.yaml.gotmpl': `
environments: {dev: {}, prod: {}}
---
releases:
  - {name: web, chart: ./web, values: [lists.yaml.gotmpl, plain.yaml]}
`,
    'lists.yaml.gotmpl':
      'tolerations: [{{ if eq .Environment.Name "prod" }}{key: own, operator: Exists}{{ end }}]\n',
    'plain.yaml': 'replicas: 1\n',
  });
  const { status } = adopt(repo);
  const env = { ...process.env, HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' };
  expect(
    repo.exec(tools.helmfile, ['template', '-e', 'prod', '--helm-binary', tools.helm4], { env }),
  ).toMatch(/"own".*"dedicated"/);
  expect(status).toBe(0);
});
