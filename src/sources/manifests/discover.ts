import { isWrittenByTool } from '../../repo/generated.js';
import { addTo, folderOf, nameOf } from '../../repo/repo.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { editableFiles, manifestLister } from '../../repo/scan/manifests.js';
import type { Survey } from '../../repo/scan/survey.js';

/** A component for each folder with workloads that no kustomization takes. */
export function discover(survey: Survey): Candidate[] {
  const { repo, takers } = survey;
  const list = manifestLister(survey);
  const byFolder = new Map<string, string[]>();
  for (const file of survey.contents.keys()) {
    if (!survey.hasWorkloads(file) || takers.get(file)?.length || survey.isProgramInput(file)) continue;
    if (!survey.isLeftOut(file)) addTo(byFolder, folderOf(file), file);
  }
  return [...byFolder].map(([folder, all]) => ({
    name:
      folder === '.' && all.length === 1 ? nameOf(all[0] ?? '').replace(/\.\w+$/, '') : repo.titleOf(folder),
    home: folder,
    paths: [folder],
    files: all,
    describe({ files = all }) {
      const editable = editableFiles(survey, files).filter(
        (file) => !isWrittenByTool(repo.read(file) ?? '') || repo.passOver(file, 'tool-written'),
      );
      return editable.length > 0 ? { settings: { manifests: list(editable), emit: 'in-place' } } : undefined;
    },
  }));
}
