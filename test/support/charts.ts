import { dedent, objectsOf, project, tools } from './project.js';

export const INFRA = { key: 'dedicated', operator: 'Equal', value: 'infra', effect: 'NoSchedule' };
export const exists = (key) => ({ key, operator: 'Exists', effect: 'NoSchedule' });

/** The usual way in which a chart renders a field. */
export const from = (expression, field = 'tolerations') =>
  `{{- with ${expression} }}\n${field}: {{ toJson . }}\n{{- end }}`;

/** A template of one workload. `placement` is lines of its pod spec. */
export function pod(name, placement = '', { kind = 'Deployment', hook, annotations = {} } = {}) {
  const spec = `${dedent(placement).trimEnd()}\ncontainers: [{name: main, image: app}]`.trimStart();
  const way = { Pod: ['spec'], CronJob: ['spec', 'jobTemplate', 'spec', 'template', 'spec'] }[kind] ?? [
    'spec',
    'template',
    'spec',
  ];
  const apiVersion = { Pod: 'v1', Job: 'batch/v1', CronJob: 'batch/v1' }[kind] ?? 'apps/v1';
  const notes = Object.entries({ ...annotations, ...(hook && { 'helm.sh/hook': hook }) });
  return [
    `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}`,
    ...(notes.length > 0 ? ['  annotations:', ...notes.map(([key, value]) => `    ${key}: ${value}`)] : []),
    ...way.map((key, depth) => `${'  '.repeat(depth)}${key}:`),
    `${spec.replace(/^/gm, '  '.repeat(way.length))}\n`,
  ].join('\n');
}

export const configMap = (name, value) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n  setting: ${value}\n`;

/** The files of a chart in a folder. */
export const chart = (folder, { values = {}, templates = {}, schema, ...metadata }) => ({
  [`${folder}/Chart.yaml`]: {
    apiVersion: 'v2',
    name: folder.split('/').at(-1),
    version: '1.0.0',
    ...metadata,
  },
  [`${folder}/values.yaml`]: values,
  ...(schema && { [`${folder}/values.schema.json`]: JSON.stringify(schema) }),
  ...Object.fromEntries(
    Object.entries(templates).map(([name, text]) => [
      `${folder}/templates/${name.includes('.') ? name : `${name}.yaml`}`,
      text,
    ]),
  ),
});

export const podSpecOf = ({ spec }) => spec?.jobTemplate?.spec.template.spec ?? spec?.template?.spec ?? spec;

/** One field of each pod in a render, by the name of its workload. */
export const placements = (text, field = 'tolerations') =>
  Object.fromEntries(
    objectsOf(text)
      .filter(podSpecOf)
      .map((object) => [
        object.metadata.name,
        podSpecOf(object)[field] ?? (field === 'tolerations' ? [] : {}),
      ]),
  );

/** A project whose component "app" is the chart in ./chart, and which asks for INFRA unless told otherwise. */
export function helmProject(files, { helm = tools.helm4, settings = {}, component = {}, spec = {} } = {}) {
  const values = 'mine.yaml' in files ? ['mine.yaml'] : [];
  const components = { app: { helm: { chart: 'chart', values, ...settings }, ...component } };
  const base = project({ 'tolerate.yaml': { tolerations: [INFRA], components, ...spec }, ...files });
  const env = { TOLERATE_HELM: helm, XDG_CACHE_HOME: base.path('.cache') };
  const ours = 'generated/app/values.yaml';
  return {
    ...base,
    run: (args, options = {}) => base.run(args, { ...options, env: { ...env, ...options.env } }),
    values: () => base.yaml(ours),
    /** A plain `helm template`, with the generated values if there are any. */
    template: (...flags) =>
      base.exec(helm, [
        'template',
        'app',
        './chart',
        ...[...values, ours].filter(base.exists).flatMap((file) => ['-f', file]),
        ...flags,
      ]),
  };
}
