import { deployedIn, deploysFrom } from '../../repo/deployed.js';
import { repoAt } from '../../repo/repo.js';
import { Repository } from '../../repo/repository.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { Survey } from '../../repo/scan/survey.js';
import type { Context } from '../../repo/workspace.js';
import { SOURCES } from '../../sources/index.js';

export interface Discovery {
  survey: Survey;
  candidates: Candidate[];
}

/** Finds what a folder deploys, and what could become a component. `folder` is a physical path. */
export const discover = (folder: string, context: Context): Promise<Discovery> =>
  context.once(['discovery', folder], async () => {
    const finders = await Promise.all(SOURCES.flatMap(({ finder }) => finder?.() ?? []));
    const repository = new Repository(folder, folder, context);
    const deployed = await deployedIn(repository, context);
    const survey = new Survey(repoAt(folder, context), context.kinds, deployed);
    const hasDeployers =
      deploysFrom(deployed, folder) || finders.some((finder) => finder.hasDeployers?.(survey));
    // A deployer that could not be read may take anything.
    survey.findRoots(hasDeployers && deployed.findings.length === 0);
    const candidates: Candidate[][] = [];
    for (const finder of finders) candidates.push(await finder.discover(survey, context, repository));
    return { survey, candidates: candidates.flat() };
  });
