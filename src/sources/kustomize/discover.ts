import { isBelow, type Repo } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import { editableFiles, manifestLister } from '../../repo/scan/manifests.js';
import { asComponent, folderBeside } from '../../repo/scan/placing.js';
import type { Root, Survey } from '../../repo/scan/survey.js';

const patchesMatch = ({ patches }: Root['top'], pattern: RegExp): boolean =>
  patches.some(({ text }) => pattern.test(text));

function describeRoot(
  survey: Survey,
  root: Root,
  name: string,
  list: (files: string[]) => string[],
): Proposal | undefined {
  const { repo, takers, contents } = survey;
  const { top, chain, isNamed } = root;
  const files = root.files.filter((file) => survey.hasWorkloads(file));
  const isOpaque = chain.some((each) => each.isOpaque);
  const editable = editableFiles(survey, files);
  if (root.files.some((file) => repo.passedOver.get(file) === 'broken' || contents.get(file)?.hasStrays))
    return repo.passOver(top.folder, 'unbuildable');
  const isPlain = !isOpaque && files.every((file) => repo.passedOver.get(file) !== 'sops');
  if (isPlain && editable.length === 0) return repo.passOver(top.folder, 'no-pods');

  // Anything put inside it would show in the kustomizations that list it.
  if (root.isBase) return asOverlay(repo, root, name);

  // The build then has the lists of the files, and every workload of theirs.
  const followsFiles = isPlain && !chain.some((each) => patchesMatch(each, /tolerations|\$patch/));
  const isOwn = (file: string): boolean =>
    takers.get(file)?.length === 1 && (isNamed || isBelow(file, top.folder));
  if (followsFiles && editable.every(isOwn))
    return { settings: { manifests: list(editable), emit: 'in-place', via: top.folder } };

  // A Component runs before the renaming and the patches of the kustomization that lists it.
  if (
    !['namePrefix', 'nameSuffix', 'namespace'].some((key) => top.data[key]) &&
    !patchesMatch(top, /tolerations|\/metadata\/name|allowNameChange/)
  )
    return asComponent(repo, root, { kustomize: top.folder });
  if (followsFiles && isNamed) return asComponent(repo, root, { manifests: list(editable) });
  return asOverlay(repo, root, name);
}

function asOverlay(repo: Repo, { top, chain, isNamed }: Root, name: string): Proposal {
  const generated = `generated/${name}`;
  const isInsideBase = chain.some(({ folder }) => isBelow(generated, folder));
  const output = isNamed || isInsideBase ? folderBeside(repo, top.folder) : undefined;
  return {
    settings: { kustomize: top.folder, ...(output && { output }) },
    step: `deploy the overlay ${output ?? generated} in place of ${top.folder}`,
  };
}

/** A component for each deployed kustomization that has workloads. */
export function discover(survey: Survey): Candidate[] {
  const { repo, roots, contents } = survey;
  const list = manifestLister(survey);
  const tops = new Set(roots.map(({ top }) => top));
  return roots.flatMap((root): Candidate[] => {
    const { top, chain, files } = root;
    if (!root.builds) return repo.passOver(top.folder, 'unbuildable') ?? [];
    if (!chain.some(({ isOpaque }) => isOpaque) && !files.some((file) => survey.hasWorkloads(file))) {
      const deploysOthers = files.some((file) =>
        contents
          .get(file)
          ?.objects.some((object) => survey.isRelease(object) || object.kind === 'Kustomization'),
      );
      return deploysOthers ? [] : (repo.passOver(top.folder, 'no-pods') ?? []);
    }
    for (const each of chain) if (!tops.has(each)) repo.passOver(each.folder, 'base');
    const describe = ({ name }: { name: string }): Proposal | undefined =>
      describeRoot(survey, root, name, list);
    return [{ name: repo.titleOf(top.folder), home: top.folder, paths: [top.folder], describe }];
  });
}
