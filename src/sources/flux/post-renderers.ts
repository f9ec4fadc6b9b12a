import { collecting } from '../../diagnostics/failure.js';
import { dataAt, isData, listAt, textAt, type Data } from '../../kube/path.js';
import { identityOf, isTestHook, type Workload } from '../../kube/workload.js';
import { loadStream } from '../../yaml/load.js';

/** A merge patch with no target names its own. With one, it may be applied to the workloads alone. */
export function targeted(patch: Data): Data[] {
  const documents = collecting([], () => loadStream(String(patch.patch), 'postRenderers'));
  if (patch.target || !documents?.every(isData)) return [patch];
  return documents.map((document) => {
    const { kind, name } = identityOf(document);
    return { target: { kind, name }, patch: JSON.stringify(document) };
  });
}

/** The `patchesJson6902` of the beta APIs, whose operations are data, as Kustomize takes them. */
export const jsonPatchesOf = (fields: unknown): Data[] =>
  listAt(fields, 'patchesJson6902').map((each) => ({
    target: dataAt(each, 'target'),
    patch: JSON.stringify(listAt(each, 'patch')),
  }));

/** Each of a HelmRelease's `postRenderers`, with the patches of the beta APIs. */
export const postRenderersOf = (spec: Data): Data[] =>
  listAt(spec, 'postRenderers').flatMap((renderer) => {
    const fields = dataAt(renderer, 'kustomize');
    const patches = [
      ...listAt(fields, 'patches').filter(isData),
      ...listAt(fields, 'patchesStrategicMerge').map((each) => ({ patch: JSON.stringify(each) })),
      ...jsonPatchesOf(fields),
    ].flatMap(targeted);
    const images = listAt(fields, 'images');
    return patches.length + images.length > 0 ? { patches, images } : [];
  });

/** The fields of a HelmRelease, by the events of hooks. */
const ACTIONS = { install: 'install', upgrade: 'upgrade', rollback: 'rollback', delete: 'uninstall' };

const actionOf = (event: string): string => textAt(ACTIONS, event.replace(/^(?:pre|post)-/, '')) ?? '';

/** Whether hooks are switched off for every action that would run this one. */
export const isDisabledHook = ({ hooks }: Workload, spec: Data): boolean =>
  hooks.length > 0 && hooks.every((event) => dataAt(spec, actionOf(event)).disableHooks === true);

export const neverRuns = (workload: Workload, spec: Data): boolean =>
  isTestHook(workload) && dataAt(spec, 'test').enable !== true;

/** Without a `postRenderStrategy` it depends on the controller's version, which only the user knows. */
export function isPostRendered(workload: Workload, spec: Data, userSaysSo: boolean): boolean {
  if (workload.hooks.length === 0) return true;
  const strategy = textAt(spec, 'postRenderStrategy');
  return !neverRuns(workload, spec) && (strategy === undefined ? userSaysSo : strategy !== 'nohooks');
}
