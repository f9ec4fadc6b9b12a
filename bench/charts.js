// Judges generated values by a plain `helm template` before and after, with none of tolerate's own code.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { run } from './measure.js';

export const WANTED = { key: 'dedicated', operator: 'Equal', value: 'infra', effect: 'NoSchedule' };

/** The charts in a folder: each a folder or a .tgz, with NAME.values.yaml beside it if it needs values. */
export const chartsIn = (folder) =>
  readdirSync(folder)
    .filter((entry) => entry.endsWith('.tgz') || existsSync(join(folder, entry, 'Chart.yaml')))
    .map((entry) => {
      const name = entry.replace(/(-v?\d.*)?\.tgz$/, '');
      return {
        name,
        chart: join(folder, entry),
        values: [join(folder, `${name}.values.yaml`)].filter(existsSync),
      };
    });

export const specFor = (charts) =>
  JSON.stringify({
    tolerations: [WANTED],
    components: Object.fromEntries(
      charts.map(({ name, chart, values }) => [name, { helm: { chart, values } }]),
    ),
  });

export function template(helm, { name, chart, values }, ...more) {
  const files = [...values, ...more].flatMap((file) => ['-f', file]);
  return run([helm, 'template', name, chart, '--kube-version', '1.34.0', ...files], { exitCodes: [0, 1] });
}

const POD_KINDS =
  /^(Pod|Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob|Prometheus|Alertmanager|ClusterPolicy)$/;

function podSpecOf({ kind, spec }) {
  if (!POD_KINDS.test(kind) || (kind === 'ClusterPolicy' && !spec.daemonsets)) return undefined;
  return spec.jobTemplate?.spec.template.spec ?? spec.template?.spec ?? spec.daemonsets ?? spec;
}

const grantsPods = ({ verbs, resources }) =>
  verbs?.some((verb) => /^(create|\*)$/.test(verb)) &&
  resources?.some((name) => /^(pods|deployments|statefulsets|daemonsets|jobs|cronjobs)$/.test(name));

/** A role that may create pods or workloads, or a pod spec in a ConfigMap. */
const showsPodMaking = ({ kind, rules, data }) =>
  kind === 'ConfigMap'
    ? Object.values(data ?? {}).some((text) => /^\s*containers:\s*\n\s*- /m.test(text))
    : /Role$/.test(kind) && Boolean(rules?.some(grantsPods));

/** A render as its pods' lists, the lists of other custom resources, and every other field by its path. */
export function dissect(text) {
  const objects = loadAll(text, null, { json: true }).filter((object) => object?.kind);
  const pods = objects.flatMap((object) => {
    const spec = podSpecOf(object);
    const tolerations = spec?.tolerations ?? [];
    delete spec?.tolerations;
    return spec ? [{ kind: object.kind, name: object.metadata.name, tolerations }] : [];
  });
  const fields = new Map();
  const otherLists = new Map();
  const flatten = (value, path) => {
    if (path.endsWith('/tolerations') && Array.isArray(value)) otherLists.set(path, value);
    else if (typeof value !== 'object' || value === null || value instanceof Date)
      fields.set(path, String(value));
    else for (const [key, child] of Object.entries(value)) flatten(child, `${path}/${key}`);
  };
  objects.forEach((object, index) => flatten(object, `${object.kind}#${index}`));
  return { pods, fields, otherLists, makesPods: objects.some(showsPodMaking) };
}

const spelled = ({ key, operator, value, effect, tolerationSeconds }) =>
  [key, operator || 'Equal', value, effect, tolerationSeconds].join('|');

const toleratesTaint = ({ key, operator, value, effect }) =>
  (!effect || effect === WANTED.effect) &&
  (operator === 'Exists' ? !key || key === WANTED.key : key === WANTED.key && value === WANTED.value);

export const differingFields = (one, other) =>
  [...new Set([...one.fields.keys(), ...other.fields.keys()])].filter(
    (path) => one.fields.get(path) !== other.fields.get(path),
  );

/** Counts pods, for a render with new values against the render before. */
export function judge(before, after) {
  const times = (list, entry) => list.filter((each) => spelled(each) === spelled(entry)).length;
  const pods = before.pods.map((pod, index) => ({ ...pod, now: after.pods[index]?.tolerations ?? [] }));
  const others = [...before.otherLists].map(([path, tolerations]) => ({
    tolerations,
    now: after.otherLists.get(path) ?? [],
  }));
  return {
    uncovered: pods.filter(({ now }) => !now.some(toleratesTaint)),
    lost: [...pods, ...others].filter(({ tolerations, now }) =>
      tolerations.some((entry) => times(now, entry) === 0),
    ).length,
    doubled: [...pods, ...others].filter(({ tolerations, now }) =>
      now.some((entry) => times(now, entry) > Math.max(1, times(tolerations, entry))),
    ).length,
  };
}
