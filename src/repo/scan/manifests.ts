import { addTo, folderOf } from '../repo.js';
import { canEdit, readContents } from './objects.js';
import type { Survey } from './survey.js';

const MOST_FILES_LISTED = 3;

/** Those of some files that can be edited in place. The others are passed over. */
export const editableFiles = (survey: Survey, files: readonly string[]): string[] =>
  files.filter((file) => canEdit(survey, file));

/** Writes the value of a `manifests` key: a folder in place of its files, where that means the same. */
export function manifestLister(survey: Survey): (files: readonly string[]) => string[] {
  const { repo, contents } = survey;
  let mixed: Set<string> | undefined;
  const workloadFiles = new Map<string, string[]>();
  const findMixed = (): Set<string> => {
    const folders = new Set(['.']);
    for (const file of repo.files) {
      const own = folderOf(file);
      const read = survey.inert.has(file) ? readContents(repo, file) : contents.get(file);
      if (read?.hasStrays ?? true) folders.add(own);
      if (survey.hasWorkloads(file)) addTo(workloadFiles, own, file);
    }
    return folders;
  };
  return (files) => {
    const folder = folderOf(files[0] ?? '.');
    if (files.length <= MOST_FILES_LISTED || (mixed ??= findMixed()).has(folder) || repo.holdsMore(folder))
      return [...files];
    const isWhole = files.toSorted().join('\0') === workloadFiles.get(folder)?.join('\0');
    return isWhole ? [folder] : [...files];
  };
}
