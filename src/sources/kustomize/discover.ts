import { remembered } from '../../kube/memo.js';
import { isWrittenByTool } from '../../repo/generated.js';
import { addTo, folderOf, isBelow, type Repo } from '../../repo/repo.js';
import type { Candidate, Choice, Proposal } from '../../repo/scan/candidate.js';
import { editableFiles, manifestLister } from '../../repo/scan/manifests.js';
import { asComponent, folderBeside } from '../../repo/scan/placing.js';
import type { Root, Survey } from '../../repo/scan/survey.js';

const patchesMatch = ({ patches }: Root['top'], pattern: RegExp): boolean =>
  patches.some(({ text }) => pattern.test(text));

/** What the files of a root show. */
interface Appraisal {
  /** Those that hold workloads and can be edited. */
  files: string[];
  /** No workload of its build is hidden in a chart, a remote base or an encrypted file. */
  isPlain: boolean;
  /** Its build has the lists that its files have. */
  followsFiles: boolean;
  /** An edit of those files would last. */
  mayEdit: boolean;
  /** Its own patches name a part of a custom resource that holds tolerations, and may make or replace it. */
  patchesHolder: boolean;
}

/** The keys right above the tolerations of the workloads in some files, as alternatives of a pattern. `spec` is always there. */
function holdersIn({ contents, kinds }: Survey, files: readonly string[]): string | undefined {
  const rows = files
    .flatMap((file) => contents.get(file)?.objects ?? [])
    .flatMap(({ kind, group }) => kinds.get(kind)?.get(group)?.pods ?? []);
  const keys = rows
    .flatMap(({ tolerations }) => /(\w+)\.\w+$/.exec(tolerations)?.[1] ?? [])
    .filter((key) => key !== 'spec');
  return [...new Set(keys)].join('|') || undefined;
}

function asOverlay(repo: Repo, { top, chain, isNamed }: Root, name: string): Proposal {
  const generated = `generated/${name}`;
  const isInsideBase = chain.some(({ folder }) => isBelow(generated, folder));
  const output = isNamed || isInsideBase ? folderBeside(repo, top.folder) : undefined;
  return {
    settings: { kustomize: top.folder, ...(output && { output }) },
    ...(isNamed && { isWirable: true }),
    step: `deploy the overlay ${output ?? generated} in place of ${top.folder}`,
  };
}

/** Chooses the form for each root. */
class Forms {
  readonly candidates = new Map<Root, Candidate>();
  private readonly appraisals = new Map<Root, Appraisal>();
  private readonly list: (files: readonly string[]) => string[];
  private edited?: Set<Root>;

  constructor(private readonly survey: Survey) {
    this.list = manifestLister(survey);
  }

  private appraise(root: Root): Appraisal {
    return remembered(this.appraisals, root, () => {
      const { survey } = this;
      const { repo } = survey;
      const all = root.files.filter((file) => survey.hasWorkloads(file));
      const files = editableFiles(survey, all);
      const isPlain =
        !root.chain.some(({ isOpaque }) => isOpaque) &&
        all.every((file) => repo.passedOver.get(file) !== 'sops');
      // Under `via`, verify misses a workload that a patch deletes. A known deployer needs no `via`.
      const undoes = root.isNamed ? /tolerations|\$patch: *replace/ : /tolerations|\$patch/;
      const followsFiles = isPlain && !root.chain.some((each) => patchesMatch(each, undoes));
      const holders = holdersIn(survey, all);
      const patchesHolder =
        holders !== undefined &&
        patchesMatch(root.top, new RegExp(`\\b(?:${holders})["']?\\s*(?:[:,}]|$)`, 'm'));
      const mayEdit =
        followsFiles && !patchesHolder && !files.some((file) => isWrittenByTool(repo.read(file) ?? ''));
      return { files, isPlain, followsFiles, mayEdit, patchesHolder };
    });
  }

  /** An edit reaches every root that takes the file, so a root is edited in place only if all that share its files are. */
  private editedAmong(selected: Choice['selected']): Set<Root> {
    const { takers } = this.survey;
    const roots = [...this.candidates].flatMap(([root, each]) => (selected.has(each) ? root : []));
    const edited = new Set(roots.filter((root) => this.appraise(root).mayEdit));
    const filesOf = (root: Root): string[] => {
      const chosen = selected.get(this.candidates.get(root) as Candidate);
      return this.appraise(root).files.filter((file) => chosen?.includes(file) ?? true);
    };
    const holds = (root: Root, file: string): boolean =>
      root.isNamed
        ? (takers.get(file) ?? []).every(
            (other) => other.isNamed && edited.has(other) && filesOf(other).includes(file),
          )
        : takers.get(file)?.length === 1 && isBelow(file, root.top.folder);
    for (let size = -1; size !== edited.size;) {
      size = edited.size;
      for (const root of edited) if (!filesOf(root).every((file) => holds(root, file))) edited.delete(root);
    }
    return edited;
  }

  /** The root's own files are one component, and each folder of those that it shares is another. */
  private inPlace({ top, isNamed }: Root, files: readonly string[]): Proposal[] {
    const { repo, takers } = this.survey;
    const groups = new Map<string | undefined, string[]>();
    for (const file of files)
      addTo(groups, takers.get(file)?.length === 1 ? undefined : folderOf(file), file);
    return [...groups].map(([home, some]) => ({
      settings: { manifests: this.list(some), emit: 'in-place', ...(!isNamed && { via: top.folder }) },
      ...(home !== undefined && {
        shared: { name: repo.titleOf(home), home: some.length > 1 ? home : (some[0] ?? home) },
      }),
    }));
  }

  describe(root: Root, { name, selected, files: chosen }: Choice): Proposal | Proposal[] | undefined {
    const { repo, contents } = this.survey;
    const { top } = root;
    const { files: all, isPlain, followsFiles, patchesHolder } = this.appraise(root);
    if (root.files.some((file) => repo.passedOver.get(file) === 'broken' || contents.get(file)?.hasStrays))
      return repo.passOver(top.folder, 'unbuildable');
    const files = all.filter((file) => chosen?.includes(file) ?? true);
    if (isPlain && files.length === 0) return repo.passOver(top.folder, 'no-pods');
    if ((this.edited ??= this.editedAmong(selected)).has(root)) return this.inPlace(root, files);

    // Anything put inside it would show in the kustomizations that list it.
    if (root.isBase) return asOverlay(repo, root, name);
    // A Component runs before the renaming and the patches of the kustomization that lists it.
    const runsLateEnough =
      !['namePrefix', 'nameSuffix', 'namespace'].some((key) => top.data[key]) &&
      !patchesMatch(top, /tolerations|\/metadata\/name|allowNameChange/);
    const transformer = (): Proposal =>
      asComponent(repo, root, { kustomize: top.folder }, '.', 'transformer');
    if (patchesHolder && (followsFiles || runsLateEnough)) return transformer();
    if (runsLateEnough && !(chosen && followsFiles))
      return asComponent(repo, root, { kustomize: top.folder });
    if (followsFiles) return asComponent(repo, root, { manifests: this.list(files) });
    return root.isNamed ? transformer() : asOverlay(repo, root, name);
  }
}

/** A candidate for each deployed kustomization that has workloads. */
export function discover(survey: Survey): Candidate[] {
  const { repo, roots, contents } = survey;
  const forms = new Forms(survey);
  const tops = new Set(roots.map(({ top }) => top));
  for (const root of roots) {
    const { top, chain } = root;
    const files = root.files.filter((file) => survey.hasWorkloads(file));
    const deploysOthers = (file: string): boolean | undefined =>
      contents
        .get(file)
        ?.objects.some((object) => survey.isRelease(object) || object.kind === 'Kustomization');
    if (!root.builds) repo.passOver(top.folder, 'unbuildable');
    else if (files.length > 0 || chain.some(({ isOpaque }) => isOpaque)) {
      for (const each of survey.knowsDeployers ? [] : chain)
        if (!tops.has(each)) repo.passOver(each.folder, 'base');
      forms.candidates.set(root, {
        name: repo.titleOf(top.folder),
        home: top.folder,
        root: top.folder,
        paths: [top.folder],
        files,
        describe: (choice) => forms.describe(root, choice),
      });
    } else if (!root.files.some(deploysOthers)) repo.passOver(top.folder, 'no-pods');
  }
  return [...forms.candidates.values()];
}
