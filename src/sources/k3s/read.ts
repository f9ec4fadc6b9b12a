import { releaseSource } from '../../charts/read-source.js';
import { chooseRelease } from '../../charts/resource/choice.js';
import type { Controller } from '../../charts/resource/controller.js';
import { resourceSource } from '../../charts/resource/source.js';
import { generatorWiring } from '../../charts/resource/wiring.js';
import type { ReadSource } from '../../place/delivery.js';
import { ofKind } from '../../repo/built.js';
import { bareTreeOf, type Job, sourcePathOf } from '../../repo/job.js';
import { fullName } from '../../repo/objects.js';
import { Repository } from '../../repo/repository.js';
import { buildSource } from '../../repo/tree.js';
import { outOfReach } from '../../routes/places.js';
import { CHART, CONFIG, GROUP } from './index.js';
import { areSiblings, holdersIn, partnersOf } from './pair.js';
import { readRelease } from './release.js';
import { inlineOf } from './values.js';

const NOUN = `${CHART} or ${CONFIG}`;

/** `kind` is that of the object which takes our values. */
export const helmController = (kind: string): Controller => ({
  noun: NOUN,
  isFinal: true,
  releasesIn: (build) => ofKind(build, kind, GROUP),
  read: (resource, surroundings) => [readRelease(resource, surroundings)],
  inline: inlineOf,
  advice: () =>
    'a HelmChart has no post-renderer, so only a change to the chart can reach this pod. To accept it as it is, give it a workload rule with "skip: true"',
  valuesWiring(resource, surroundings) {
    const { wiring, folder } = generatorWiring('secretGenerator', resource, surroundings, (name) => ({
      path: ['spec', 'valuesSecrets'],
      entry: { name, keys: ['values.yaml'] },
    }));
    return { ...wiring, obstacle: wiring.obstacle ?? outOfReach(surroundings.job, folder) };
  },
});

export async function read(job: Job): Promise<ReadSource> {
  const { run, target } = job;
  const file = sourcePathOf(job);
  const tree = bareTreeOf(job);
  const build = await buildSource(file, tree);
  const holder = chooseRelease(holdersIn(build), { ...target.source, file }, NOUN);
  const repository = new Repository(file.path, run.spec.folder, run);
  const [config] =
    holder.kind === CHART && run.files.kindOf(file.path) === 'file'
      ? partnersOf(holder, { job, tree, build, repository })
      : [];
  if (!config?.origin || !areSiblings(config, holder))
    return releaseSource(job, await resourceSource(job, helmController(holder.kind)));
  // The spec names the HelmChart's file, and the config that outranks it is in a file beside that.
  const source = { ...target.source, paths: [{ ...file, path: config.origin.path }], name: fullName(config) };
  const ofConfig = { ...job, target: { ...target, source } };
  return releaseSource(job, await resourceSource(ofConfig, helmController(CONFIG)));
}
