import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { nameOf, type Repo } from '../../repo/repo.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { Survey } from '../../repo/scan/survey.js';
import { knownKinds, SOURCES } from '../../sources/index.js';
import { repeatedLists, type RepeatedList } from './repeated-lists.js';

/** Finds what a repo deploys, by reading its files and running nothing. */
export async function discover(
  repo: Repo,
): Promise<{ candidates: Candidate[]; lists: RepeatedList[]; notices: Map<string, Diagnostic> }> {
  const finders = await Promise.all(SOURCES.flatMap(({ finder }) => finder?.() ?? []));
  const survey = new Survey(
    repo,
    knownKinds(),
    finders.flatMap(({ deployedFolders }) => deployedFolders ?? []),
  );
  const candidates = finders.flatMap((finder) => finder.discover(survey));
  const ownFiles = survey.charts.otherFiles.filter(
    (file) => !survey.inert.has(file) && /\.(?:ya?ml|gotmpl)$/.test(file) && nameOf(file) !== 'tolerate.yaml',
  );
  return { candidates, lists: repeatedLists(repo, ownFiles), notices: survey.notices };
}
