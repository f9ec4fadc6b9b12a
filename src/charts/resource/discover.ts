import { listAt, textAt } from '../../kube/path.js';
import { identityOf } from '../../kube/workload.js';
import { isWrittenByTool } from '../../repo/generated.js';
import { fullName } from '../../repo/objects.js';
import { below, folderOf, isBelow } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import { wayTo } from '../../repo/scan/kustomizations.js';
import type { Sighted } from '../../repo/scan/objects.js';
import { asComponent, freeFolder } from '../../repo/scan/placing.js';
import type { Root, Survey } from '../../repo/scan/survey.js';

/** An object that describes a release. */
export interface SightedRelease {
  /** The name of its source. */
  type: string;
  object: Sighted;
  /** The local copy of its chart, if there is one. */
  copy: Proposal;
  /** Its own values cannot be edited. */
  needsValuesFile?: boolean;
}

/** A patch that sets what we set, or replaces a map, list or string that holds it. */
const UNDOES_EDIT =
  /olerations|postRenderers|\/(?:values(?:Object|Content)?|helm|sources?)(?![\w/])|sources:|values: *\||valuesContent:/;
/** A patch that may turn on a pod that the release's file does not show. */
const BEARS_ON_PODS = /enabled|valuesFrom|valueFiles|parameters/;

type Named = { name: string; namespace: string | null };

function identityIn({ file, data }: Sighted, root?: Root): Named {
  let { name, namespace } = identityOf(data() ?? {});
  for (const { data: own } of root ? wayTo(file, root.chain) : []) {
    name = `${textAt(own, 'namePrefix') ?? ''}${name}${textAt(own, 'nameSuffix') ?? ''}`;
    namespace = textAt(own, 'namespace') ?? namespace;
  }
  return { name: name ?? '', namespace };
}

/** The text of the patches that may be meant for a release. */
function patchesOn({ object }: SightedRelease, chain: Root['chain']): string {
  const { name } = identityIn(object);
  const meant = chain
    .flatMap(({ patches }) => patches)
    .filter(({ text, target }) => {
      if (!target) return text.includes(object.kind) && text.includes(name);
      const pattern = textAt(target, 'name') ?? '';
      const isOtherName = /^[\w-]+$/.test(pattern) && !pattern.includes(name);
      return (target.kind ?? object.kind) === object.kind && !isOtherName;
    });
  return meant.map(({ text }) => text).join('\n');
}

/** The source key, for the release's file or for a kustomization that builds it. */
function sourceOf(survey: Survey, { type, object, copy }: SightedRelease, root?: Root): Proposal['settings'] {
  const path = root?.top.folder ?? object.file;
  const others = (root?.files ?? [object.file])
    .flatMap((file) => survey.contents.get(file)?.objects ?? [])
    .filter((other) => other !== object && survey.isRelease(other) && other.group === object.group);
  const own = identityIn(object, root);
  const hasNamesake = others.some((other) => identityIn(other, root).name === own.name);
  const source = others.length > 0 ? { path, name: hasNamesake ? fullName(own) : own.name } : path;
  return { [type]: source, ...copy.settings };
}

/** A Component in the root, or a transformer where the root's own renaming or patches would undo that. */
function patched(survey: Survey, release: SightedRelease, root: Root, component: string): Proposal {
  const { top, chain } = root;
  const source = sourceOf(survey, release, root);
  const [last, earlier] = [patchesOn(release, [top]), patchesOn(release, chain.slice(1))];
  // Inside, it runs before the root's renaming and patches, and so meets the release as its file has it.
  if (!last && !top.data.namePrefix && !top.data.nameSuffix)
    return asComponent(survey.repo, root, source, component);
  if (!earlier && !UNDOES_EDIT.test(last) && !BEARS_ON_PODS.test(last))
    return asComponent(survey.repo, root, sourceOf(survey, release), component);
  return asComponent(survey.repo, root, source, component, 'transformer');
}

/** One component whose output each deployer lists. generate writes one for each where they differ. */
function transformedForAll(survey: Survey, release: SightedRelease): Proposal {
  const { file } = release.object;
  const { name } = identityIn(release.object);
  const output = below(freeFolder(survey.repo, folderOf(file), 'tolerations', name), name);
  return {
    settings: { ...sourceOf(survey, release), emit: 'transformer', output },
    shared: { name, home: file },
    isWirable: true,
    step: 'list its output under the transformers of each overlay',
  };
}

function describeIn(
  survey: Survey,
  release: SightedRelease,
  root: Root,
  roots: readonly Root[],
  component: string,
  mayEdit: boolean,
): Proposal {
  const patches = patchesOn(
    release,
    roots.flatMap(({ chain }) => chain),
  );
  const dependsOnRoot =
    BEARS_ON_PODS.test(patches) || listAt(release.object.data(), 'spec', 'valuesFrom').length > 0;
  const isShared = roots.length > 1;
  // A list that one root gives through valuesFrom would be hidden by an edit that all of them share.
  const ownFiles = roots.flatMap(({ chain, files }) => [
    ...files,
    ...chain.flatMap(({ auxiliaries }) => auxiliaries),
  ]);
  const isOfOne = (file: string): boolean => ownFiles.filter((each) => each === file).length < roots.length;
  const listsDiffer =
    dependsOnRoot &&
    ownFiles.some(
      (file) =>
        isOfOne(file) && survey.repo.files.has(file) && survey.repo.read(file)?.includes('olerations'),
    );
  // generate plans a release for each of its deployers, but for no kustomization that only may be deployed.
  const isFollowed = roots.every(({ isNamed }) => isNamed);
  const editFails = listsDiffer || UNDOES_EDIT.test(patches);
  if (mayEdit && editFails && isShared && isFollowed && !roots.some(({ isBase }) => isBase))
    return transformedForAll(survey, release);
  if (!mayEdit || editFails || (isShared && !isFollowed && BEARS_ON_PODS.test(patches)))
    return patched(survey, release, root, component);
  const edit = { ...sourceOf(survey, release), emit: 'in-place' } as const;
  const note = `${roots.length} kustomizations share this file, and all get the same edit.`;
  if (isFollowed || (isShared && !dependsOnRoot && patches === '')) {
    const shared = { name: identityIn(release.object).name, home: release.object.file };
    return { settings: edit, ...(isShared && { note, shared }) };
  }
  // A build that fetches or inflates something is not worth making for the sake of one file.
  const isCheap = !root.chain.some(({ isOpaque }) => isOpaque);
  if (!isShared && (patches !== '' || (dependsOnRoot && isCheap)))
    return { settings: { ...edit, ...sourceOf(survey, release, root) } };
  return { settings: { ...edit, ...(isCheap && { via: root.top.folder }) }, ...(isShared && { note }) };
}

/** One candidate for each deployed kustomization that takes a release, or one for its file. */
export function releaseCandidates(survey: Survey, release: SightedRelease): Candidate[] {
  const { repo, takers, contents } = survey;
  const { file } = release.object;
  const { name } = identityIn(release.object);
  if (name === '' || name.includes('{{')) return repo.passOver(file, 'templated') ?? [];
  if (contents.get(file)?.isEncrypted) return repo.passOver(file, 'sops') ?? [];
  if (repo.passedOver.get(file) === 'broken' || survey.isProgramInput(file)) return [];

  const declared = { path: file, kind: release.object.kind, name };
  const isToolsFile = isWrittenByTool(repo.read(file) ?? '');
  const withCopy = (description: Proposal): Proposal => ({ ...release.copy, ...description });
  if (release.needsValuesFile) {
    const step = 'add the generated values file to valueFiles';
    const settings = { ...sourceOf(survey, release), emit: 'values', via: file } as const;
    return [
      {
        name,
        home: file,
        paths: [file],
        release: declared,
        describe: () => withCopy({ settings, step, isWirable: true }),
      },
    ];
  }
  const roots = (takers.get(file) ?? []).filter(({ builds }) => builds);
  if (roots.length === 0) {
    if (isToolsFile) return repo.passOver(file, 'tool-written') ?? [];
    const describe = (): Proposal =>
      withCopy({ settings: { ...sourceOf(survey, release), emit: 'in-place' } });
    return [{ name, home: file, paths: [file], release: declared, describe }];
  }
  const candidates: Candidate[] = roots.map((root) => ({
    name,
    home: roots.length === 1 && isBelow(file, root.top.folder) ? file : root.top.folder,
    paths: [file, root.top.folder],
    root: root.top.folder,
    release: declared,
    describe({ name: component, selected }) {
      // An edit of the file reaches every kustomization that takes it.
      const mayEdit = !isToolsFile && candidates.every((each) => selected.has(each));
      return withCopy(describeIn(survey, release, root, roots, component, mayEdit));
    },
  }));
  return candidates;
}
