import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { argoCandidates } from '../../sources/argocd/discover.js';
import { fluxCandidates } from '../../sources/flux/discover.js';
import { helmfileCandidates } from '../../sources/helmfile/discover.js';
import { findInventories } from '../../sources/kubespray/discover.js';
import { kustomizeCandidates } from '../../sources/kustomize/discover.js';
import { manifestCandidates } from '../../sources/manifests/discover.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { repeatedLists, type RepeatedList } from './repeated-lists.js';
import { nameOf, type Repo } from '../../repo/repo.js';
import { Survey } from '../../repo/scan/survey.js';

/** Charts come last: only those that no release deploys are left. */
const FINDERS: ((survey: Survey) => Candidate[])[] = [
  fluxCandidates,
  argoCandidates,
  helmfileCandidates,
  kustomizeCandidates,
  manifestCandidates,
  ({ charts }) => charts.candidates(),
];

/** Finds what a repo deploys, by reading its files and running nothing. */
export function discover(repo: Repo): {
  candidates: Candidate[];
  lists: RepeatedList[];
  notices: Map<string, Diagnostic>;
} {
  const survey = new Survey(repo);
  const { candidates: addons, notices } = findInventories(survey);
  const candidates = [...FINDERS.flatMap((find) => find(survey)), ...addons];
  const ownFiles = survey.charts.otherFiles.filter(
    (file) => !survey.inert.has(file) && /\.(?:ya?ml|gotmpl)$/.test(file) && nameOf(file) !== 'tolerate.yaml',
  );
  return { candidates, lists: repeatedLists(repo, ownFiles), notices };
}
