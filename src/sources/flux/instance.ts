import type { Controller, Reading, Surroundings } from '../../charts/resource/controller.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { FIELDS } from '../../fields/index.js';
import { type Data, dataAt, isData, listAt, mergePatch, textAt, withAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { ofKind } from '../../repo/built.js';
import { type Context, newScratch } from '../../repo/context.js';
import { unread, unreadOf } from '../../repo/field-table.js';
import { type Resource, resourceOf } from '../../repo/objects.js';
import { byHand } from '../../repo/wiring.js';
import { loadStream } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';
import { INSTANCE_FIELDS } from './fields.js';
import { INSTANCE, OPERATOR } from './index.js';
import { targeted } from './post-renderers.js';
import { fillObject, placeholdersOf } from './substitution.js';

// The Flux Operator makes Flux's own controllers from a FluxInstance. They take no values, only Kustomize patches. So
// they are read as a release of a chart that stands for them, whose post-renderer those patches are.

const DEFAULTS = ['source-controller', 'kustomize-controller', 'helm-controller', 'notification-controller'];
const PATCHES = ['spec', 'kustomize', 'patches'];
const PLACING = FIELDS.map(({ name }) => name).join('|');
/** A JSON pointer to a pod's placement, or to what holds that. */
const TO_PLACEMENT = new RegExp(`^/spec(?:/template(?:/spec(?:/(?:${PLACING})\\b.*)?)?)?$`);

const patchesOf = (instance: Data): Data[] => listAt(instance, ...PATCHES).filter(isData);

const contentOf = ({ patch }: Data): unknown => collecting([], () => loadStream(String(patch), 'patch'))?.[0];

/** As far as placement and the target of a patch go, it is as Flux ships it. */
export function controllerNamed(name: string, shard?: string): Data {
  const isCritical = /^(?:source|kustomize|helm)-controller$|^source-watcher$/.test(name);
  const labels = {
    'app.kubernetes.io/component': name,
    'app.kubernetes.io/part-of': 'flux',
    'control-plane': 'controller',
  };
  const spec = {
    containers: [{ name: 'manager' }],
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    ...(isCritical && { priorityClassName: 'system-cluster-critical' }),
  };
  const metadata = shard
    ? { name: `${name}-${shard}`, labels, annotations: { 'sharding.fluxcd.io/role': 'shard' } }
    : { name, labels };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { template: { spec } } };
}

function chartOf(object: Data, namespace: string, context: Context): string {
  const names = listAt(object, 'spec', 'components').map(String);
  const shards = listAt(object, 'spec', 'sharding', 'shards').map(String);
  const shardsOf = (name: string): string[] => (name === 'notification-controller' ? [] : shards);
  const placed = (names.length > 0 ? names : DEFAULTS)
    .flatMap((name) => [undefined, ...shardsOf(name)].map((shard) => controllerNamed(name, shard)))
    .map((each) => withAt(each, ['metadata', 'namespace'], namespace));
  return context.lasting(['flux controllers', placed], () => {
    const scratch = newScratch(context);
    scratch.write('Chart.yaml', JSON.stringify({ apiVersion: 'v2', name: 'flux', version: '1.0.0' }));
    scratch.write('controllers.yaml', placed.map((each) => printYaml(each)).join('---\n'));
    scratch.write('templates/controllers.yaml', '{{ .Files.Get "controllers.yaml" }}');
    return scratch.folder;
  });
}

/** A patch without the operations on parts that the stand-ins lack, which place no pod. */
function placingPart(patch: Data): Data[] {
  const operations = contentOf(patch);
  if (!Array.isArray(operations)) return [patch];
  const placing = operations.filter((each) => TO_PLACEMENT.test(textAt(each, 'path') ?? ''));
  return placing.length > 0 ? [{ ...patch, patch: JSON.stringify(placing) }] : [];
}

function readInstance(instance: Resource, { job, variables }: Surroundings): Reading {
  const placeholders = placeholdersOf(instance.object, variables, job.run.vars);
  const filled = fillObject(instance.object, placeholders);
  const patches = patchesOf(filled).flatMap(placingPart).flatMap(targeted);
  const namespace = instance.namespace ?? 'flux-system';
  return {
    chart: { path: chartOf(filled, namespace, job.run) },
    name: 'flux',
    namespace,
    stack: async () => ({ listed: [] }),
    postRenderers: patches.length > 0 ? [{ patches }] : [],
    takesOnlyPatches: true,
    placeholders,
    findings: unreadOf(instance, instance.object.spec, INSTANCE_FIELDS),
  };
}

export const FLUX_OPERATOR: Controller = {
  noun: INSTANCE,
  releasesIn: (build) => ofKind(build, INSTANCE, OPERATOR),
  read: (resource, surroundings) => [readInstance(resource, surroundings)],
  inline: () => ({ path: ['spec', 'values'] }),
  patching: { path: PATCHES, entries: (patches) => patches.map((each) => ({ ...each })), sees: () => true },
  advice: () => 'its patch goes last in spec.kustomize.patches of the FluxInstance',
  valuesWiring: (_resource, { job }) => byHand(job, 'use "emit: auto"', 'a FluxInstance takes no values'),
};

/** The Kustomization that the operator makes of `spec.sync`, after the patches of the instance. */
export function syncOf(instance: Resource): { kustomization: Resource; findings: Diagnostic[] } | undefined {
  const { object, namespace, origin, at } = instance;
  const { kind, url, path, name = namespace ?? 'flux-system' } = dataAt(object, 'spec', 'sync');
  if (!kind) return undefined;
  const metadata = { name, namespace };
  const findings: Diagnostic[] = [];
  let made: unknown = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata,
    spec: { path, sourceRef: { kind, name } },
  };
  const isPlain = (operation: unknown): boolean =>
    /^(?:add|replace) (?:\/\w+)+$/.test(`${textAt(operation, 'op')} ${textAt(operation, 'path')}`);
  const cause = `what a patch of ${describe(instance)} does to the Kustomization that it syncs with`;
  for (const each of patchesOf(object).flatMap(targeted)) {
    if (textAt(each, 'target', 'kind') !== 'Kustomization') continue;
    const patch = contentOf(each);
    if (isData(patch)) made = mergePatch(made, { spec: dataAt(patch, 'spec') });
    else if (Array.isArray(patch) && patch.every(isPlain))
      for (const { path: pointer, value } of patch) made = withAt(made, pointer.split('/').slice(1), value);
    else findings.push(unread(cause, 'check by hand that it changes no pod', at));
  }
  const source = resourceOf({ apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata, spec: { url } });
  return { kustomization: { ...resourceOf(dataAt(made), origin), at, madeWith: [source] }, findings };
}
