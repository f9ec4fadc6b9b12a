import { badInput } from '../../diagnostics/failure.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { physicalPath, showPath } from '../../io/paths.js';
import type { ReadSource } from '../../place/delivery.js';
import type { Deployer } from '../../repo/deployer.js';
import { type Job, sourcePathOf } from '../../repo/job.js';
import { Repository } from '../../repo/repository.js';
import { walkRepository } from '../../repo/walk.js';
import { addonOfPlan } from './addon.js';
import { readPlan } from './plan.js';
import { releaseOfPlan } from './release.js';
import { takesValues } from './units.js';
import { workloadsOfPlan } from './workloads.js';

export async function read(job: Job): Promise<ReadSource> {
  const { run, target, route } = job;
  const file = sourcePathOf(job);
  const repository = new Repository(run.spec.folder, run.spec.folder, run);
  const { resources } = readPlan(file, repository);
  const resource = resources.find(({ address }) => address === target.source.name);
  if (!resource) {
    const addresses = resources.map(({ address }) => address);
    const message = `${showPath(file.path)} has no resource ${target.source.name}`;
    throw badInput('wrong-source', message, chooseFrom(target.source.name ?? '', addresses), file.at);
  }
  const { address, type, at } = resource;
  if (takesValues(resource) !== Boolean(route.isValuesFile)) {
    const [cause, form] = takesValues(resource)
      ? ['takes a values file', 'values']
      : ['is neither a Helm release nor an EKS add-on, so tolerate can only check it', 'in-place'];
    throw badInput('invalid-value', `${address} ${cause}`, `write "emit: ${form}"`, target.at);
  }
  const path = physicalPath(file.path);
  const declared = (await walkRepository(repository, run)).deployers.find((each) => each.path === path);
  const deployer: Deployer = {
    cluster: path,
    findings: [],
    ...declared,
    path,
    at,
    name: address,
    standing: 'certain',
    parts: [],
    isOpaque: true,
  };
  if (type === 'helm_release') return releaseOfPlan(job, resource, deployer);
  return {
    plan: async () =>
      takesValues(resource) ? addonOfPlan(job, resource) : workloadsOfPlan(job, resource, deployer),
    reach: ({ release }) => (release?.path === path && release.name === address ? 'covered' : undefined),
  };
}
