import { expect, it } from 'vitest';
import { project, tools } from '../../support/project.js';
import { chart, scan } from './support.js';

it('edits the values file that a release inherits from a template', () => {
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
  const { a, b, ...others } = scan(repo).components;
  expect([a.emit, b.emit, others]).toEqual(['in-place', undefined, {}]);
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
