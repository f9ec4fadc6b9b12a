import { dirname, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { contentsOf, ENCRYPTED, lookUpReference, neighboursOf } from '../../charts/resource/references.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { ancestorsOf, isWithin, posixRelative } from '../../io/paths.js';
import { lazy } from '../../kube/memo.js';
import { type Data, dataAt, getAt, isData, listAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { Context } from '../../repo/context.js';
import { componentsOf, type Deployer, type Site, type Variables } from '../../repo/deployer.js';
import { unread, unreadOf } from '../../repo/field-table.js';
import { isOurFolder } from '../../repo/generated.js';
import { partsOfFolder } from '../../repo/graph.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import type { Resource } from '../../repo/objects.js';
import { topFor } from '../../repo/remotes.js';
import { pinnedAt } from '../../repo/revisions.js';
import { isSops } from '../../yaml/edit/index.js';
import { artifactOf } from './artifact.js';
import { GIT_REPOSITORY_FIELDS, KUSTOMIZATION_FIELDS, RESOURCE_SET_FIELDS } from './fields.js';
import { copiesInto, folderIn, isCopiedTo, unreadCopy, unreadOfGenerator } from './generated-artifact.js';
import { ignoredBy, isLooseFolder } from './ignore.js';
import { INSTANCE, OPERATOR } from './index.js';
import { syncOf } from './instance.js';
import { jsonPatchesOf } from './post-renderers.js';
import { expandSet, holdsPods } from './resource-set.js';
import { certainPlaceholdersOf, fillObject, settingsOf, VARIABLE } from './substitution.js';

export const kinds = {
  'kustomize.toolkit.fluxcd.io': ['Kustomization'],
  [OPERATOR]: [INSTANCE, 'ResourceSet'],
};

const NAMING = { targetNamespace: 'namespace', namePrefix: 'namePrefix', nameSuffix: 'nameSuffix' };

/** As kustomize-controller writes a Kustomization's own fields into the kustomization.yaml at its path. */
function amended(own: Data, spec: Data, folder: string, context: Context): Data {
  const newImages = listAt(spec, 'images').filter(isData);
  const images = listAt(own, 'images').map((image) => ({
    ...dataAt(image),
    ...newImages.find(({ name }) => name === getAt(image, ['name'])),
  }));
  const added: Record<string, unknown[]> = {
    patches: listAt(spec, 'patches').map((each) => ({
      patch: textAt(each, 'patch'),
      target: getAt(each, ['target']),
    })),
    components: componentsOf(spec, folder, context),
    patchesStrategicMerge: listAt(spec, 'patchesStrategicMerge').map((each) => JSON.stringify(each, null, 1)),
    patchesJson6902: jsonPatchesOf(spec),
  };
  const all = { ...own };
  for (const [from, to] of Object.entries(NAMING)) if (spec[from]) all[to] = spec[from];
  for (const [key, items] of Object.entries(added))
    if (items.length > 0) all[key] = [...listAt(own, key), ...items];
  if (newImages.length > 0)
    all.images = [...images, ...newImages.filter(({ name }) => !images.some((each) => each.name === name))];
  return all;
}

/** `substitute` outranks `substituteFrom`, of which the last that has a variable gives it. With no variable at all, Flux replaces nothing. */
async function variablesOf(
  deployer: Deployer,
  resource: Resource,
  site: Site,
): Promise<Variables | undefined> {
  const { repository, tree, beside: build, known } = site;
  const near = { build, repository, tree };
  const postBuild = dataAt(resource.object, 'spec', 'postBuild');
  const references = listAt(postBuild, 'substituteFrom');
  const neighbours = references.length > 0 ? await neighboursOf(resource, deployer, known, near) : undefined;
  const sources = references.map((entry): Map<string, string | undefined> | undefined => {
    const [kind = '', name = ''] = [textAt(entry, 'kind'), textAt(entry, 'name')];
    const holders = lookUpReference({ kind, name, namespace: resource.namespace }, { ...near, neighbours });
    const found = holders.map((holder) => {
      const readable = (text: string): string | undefined =>
        isSops(holder.object) || ENCRYPTED.test(text) ? undefined : text;
      return new Map([...contentsOf(holder, tree)].map(([key, { text }]) => [key, readable(text)]));
    });
    return found.every((each) => isDeepStrictEqual(each, found[0])) ? found[0] : undefined;
  });
  const own = Object.entries(dataAt(postBuild, 'substitute'));
  const all = [...sources, new Map(own.map(([key, value]) => [key, String(value ?? '')]))];
  if (all.every((each) => each?.size === 0)) return undefined;
  return (name) => {
    const index = all.findLastIndex((each) => !each || each.has(name));
    const value = index === -1 ? '' : all[index]?.get(name)?.replaceAll('\n', '');
    // One that a parent could not fill is still a placeholder.
    return value?.includes('${') ? undefined : value;
  };
}

const WITHHOLDING = { ssa: /^(?:IfNotPresent|Ignore)$/i, reconcile: /^disabled$/i };

function withholds(resource: Resource): Diagnostic | undefined {
  for (const [key, values] of Object.entries(WITHHOLDING)) {
    const [value = ''] = settingsOf(resource.object, key);
    if (!values.test(value)) continue;
    const cause = `${describe(resource)} has kustomize.toolkit.fluxcd.io/${key}: ${value}, so Flux does not change it once it exists`;
    return unread(cause, 'take that out, or make the change in the cluster and accept this', resource.at);
  }
  return undefined;
}

const nameOf = (resource: Resource): string =>
  describe(resource) + (resource.at ? ` of ${resource.at.file}` : '');

/** What Flux takes of a folder that has no kustomization. */
function ofLoose(path: string, ignored: (path: string) => unknown, context: Context): Partial<Deployer> {
  // Flux stops at the first kustomization on the way down, and lists its folder.
  const stopsAt = (folder: string): unknown =>
    isWithin(folder, path) && kustomizationIn(folder, context.files);
  return {
    parts: collecting([], () => partsOfFolder(path, context))?.filter((part) => !ignored(part)),
    dropsLocal: true,
    sweeps: (each) => isWithin(each, path) && !ignored(each) && !ancestorsOf(dirname(each)).some(stopsAt),
  };
}

function readKustomization(resource: Resource, site: Site): Deployer[] {
  const { repository, tree, cluster, parent } = site;
  const { context } = tree;
  const spec = dataAt(resource.object, 'spec');
  const inArtifact = textAt(spec, 'path') ?? '.';
  const copies = copiesInto(spec.sourceRef, repository);
  const { main, more, way } = folderIn(copies, inArtifact);
  const [reference, user] = main ? [main.source, main.generator] : [spec.sourceRef, resource];
  const { whose, source, pin } = artifactOf(reference, user, repository);
  const from =
    topFor(textAt(source?.object, 'spec', 'url'), repository) ?? dirname(resource.origin?.path ?? cluster);
  const findings = [
    ...unreadOf(resource, spec, KUSTOMIZATION_FIELDS),
    ...(source?.kind === 'GitRepository' ? unreadOf(source, source.object.spec, GIT_REPOSITORY_FIELDS) : []),
    ...(main ? unreadOfGenerator(main) : []),
    ...more.map(unreadCopy),
    ...(pin ? [pinnedAt(resource, pin)] : []),
  ];
  const isAmended = Object.keys(amended({}, spec, from, context)).length > 0;
  const top = repository.rootFor(way, from) ?? repository.root;
  const ignored = ignoredBy(top, context, source);
  /** What keeps our output from lying in the artifact as it does in the repository, seen from the folder that is deployed. */
  function notCopied(file: string, deployed: string): string | undefined {
    if (copies.length === 0 || ![file, dirname(file)].some((each) => isOurFolder(each, context)))
      return undefined;
    const needed = posix.join('.', inArtifact, posixRelative(deployed, file));
    if (copies.some((copy) => isCopiedTo(copy, posixRelative(top, file), needed))) return undefined;
    return `the ArtifactGenerator of the artifact ${textAt(spec, 'sourceRef', 'name')}`;
  }
  // Every image and bucket has a top, so that path is no sign that it was made from this repository.
  const isTop = posix.join('.', way, '.').replace(/\/$/, '') === '.';
  if (isTop && whose !== 'ours' && source?.kind !== 'GitRepository') return [];
  const found = whose === 'theirs' ? [] : repository.foldersLike(way, VARIABLE, from);
  // An image or a bucket may be cut from any folder of the repository.
  const mayBeCut = found.length === 0 && textAt(spec, 'sourceRef', 'kind') !== 'GitRepository';
  return (mayBeCut ? repository.foldersLike(posix.join('${top}', way), VARIABLE) : found).map((path) => {
    const deployer: Deployer = {
      path,
      at: resource.at,
      name: nameOf(resource),
      standing: whose === 'ours' && !mayBeCut && way.search(VARIABLE) === -1 ? 'certain' : 'unsure',
      cluster,
      parent,
      resource,
      ...(!pin && { fields: { path: ['spec', 'path'], components: ['spec', 'components'] } }),
      labels: dataAt(spec, 'commonMetadata', 'labels'),
      withholds,
      findings,
      ...(isLooseFolder(path, context) && ofLoose(path, ignored, context)),
      ...(isAmended && { amend: (own) => amended(own, spec, path, context) }),
      replaces: spec.force === true,
      ignoredBy: (each) => ignored(each) ?? notCopied(each, path),
      variables: lazy(() => variablesOf(deployer, resource, site)),
      async fill(object) {
        const known = JSON.stringify(object).includes('$') ? await deployer.variables?.() : undefined;
        return known ? fillObject(object, certainPlaceholdersOf(object, known, context.vars)) : object;
      },
    };
    return deployer;
  });
}

/** The Flux Operator makes a source and a Kustomization of `spec.sync`, as `flux bootstrap` does. */
function readInstance(instance: Resource, site: Site): Deployer[] {
  const { kustomization, findings } = syncOf(instance) ?? {};
  const home = instance.origin?.path ?? '';
  return (kustomization ? readKustomization(kustomization, site) : []).map((each) => ({
    ...each,
    name: nameOf(instance),
    // Nothing says which repository an image was made from, but that it holds the instance itself.
    standing: isWithin(home, each.path) ? 'certain' : each.standing,
    resource: instance,
    fields: undefined,
    findings: [...each.findings, ...(findings ?? [])],
  }));
}

const ofSet = (set: Resource, { cluster, parent, repository }: Site): Deployer => ({
  // It takes no file.
  path: `${set.origin?.path ?? cluster}#${set.name}`,
  parts: [],
  at: set.at,
  name: describe(set),
  standing: 'certain',
  cluster,
  parent,
  resource: set,
  findings: unreadOf(set, set.object.spec, RESOURCE_SET_FIELDS),
  isOpaque: true,
  objects: async () => expandSet(set, repository),
});

export function read(resource: Resource, site: Site): Deployer[] {
  if (resource.kind === 'Kustomization') return readKustomization(resource, site);
  if (resource.kind === INSTANCE) return readInstance(resource, site);
  return holdsPods(resource, site.tree.context) ? [ofSet(resource, site)] : [];
}
