import { argoCandidates } from './argocd.js';
import { fluxCandidates } from './flux.js';
import { helmfileCandidates } from './helmfile.js';
import { kustomizeCandidates } from './kustomize.js';
import { manifestCandidates } from './manifests.js';
import type { Candidate } from './model.js';
import { repeatedLists, type RepeatedList } from './repeated-lists.js';
import { nameOf, type Repo } from './repo.js';
import { Survey } from './survey.js';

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
export function discover(repo: Repo): { candidates: Candidate[]; lists: RepeatedList[] } {
  const survey = new Survey(repo);
  const candidates = FINDERS.flatMap((find) => find(survey));
  const ownFiles = survey.charts.otherFiles.filter(
    (file) => !survey.inert.has(file) && /\.(?:ya?ml|gotmpl)$/.test(file) && nameOf(file) !== 'tolerate.yaml',
  );
  return { candidates, lists: repeatedLists(repo, ownFiles) };
}
