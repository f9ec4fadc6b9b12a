import { stringify } from 'yaml';

/** The toleration that `key:effect` stands for. */
export const exists = (key, effect = 'NoSchedule') => ({ key, operator: 'Exists', effect });
export const equal = (key, value, effect = 'NoSchedule') => ({ key, operator: 'Equal', value, effect });
export const timed = (key, tolerationSeconds) => ({ ...exists(key, 'NoExecute'), tolerationSeconds });

const template = (spec) => ({ spec: { template: { spec } } });
const SHAPES = {
  Pod: ['v1', (spec) => ({ spec })],
  Job: ['batch/v1', template],
  CronJob: ['batch/v1', (spec) => ({ spec: { schedule: '@daily', jobTemplate: template(spec) } })],
};

/** A built-in workload named `name` or `namespace/name`, with these fields in its pod spec. */
export function workload(kind, fullName, pod = {}) {
  const [apiVersion, around] = SHAPES[kind] ?? ['apps/v1', template];
  const [name, namespace] = fullName.split('/').reverse();
  const spec = { containers: [{ name: 'main', image: 'registry.example/main:1' }], ...pod };
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) }, ...around(spec) };
}

export const deployment = (name, pod) => workload('Deployment', name, pod);

export const podOf = ({ spec }) => spec.jobTemplate?.spec.template.spec ?? spec.template?.spec ?? spec;

export const nameOf = ({ metadata: { name, namespace } }) => (namespace ? `${namespace}/${name}` : name);

/** One field of each workload's pod spec, by the workload's name. */
export const byName = (objects, field = 'tolerations') =>
  Object.fromEntries(objects.map((object) => [nameOf(object), podOf(object)[field]]));

export const stream = (...objects) =>
  objects.map((object) => stringify(object, { version: '1.1', aliasDuplicateObjects: false })).join('---\n');

/** The files of a kustomization of these objects. */
export const kustomization = (folder, objects, fields = {}) => ({
  [`${folder}/objects.yaml`]: stream(...objects),
  [`${folder}/kustomization.yaml`]: { resources: ['objects.yaml'], ...fields },
});
