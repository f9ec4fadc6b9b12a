import { join } from 'node:path';
import { asDoubt, type Diagnostic, error, holding, startOf, warning } from '../../diagnostics/diagnostic.js';
import { guardsOf, IGNORED, submoduleOf } from '../../io/git.js';
import { showPath } from '../../io/paths.js';
import type { Emitted, Planned } from '../../place/delivery.js';
import { isWiredIntoSource } from '../../repo/arrangement.js';
import type { Deployer } from '../../repo/deployer.js';
import { isOutsider, outputPaths, repositoryOf } from '../../repo/deployers.js';
import { whyNotEditable } from '../../repo/generated.js';
import { type Job, valuesFileOf } from '../../repo/job.js';
import { walkRepository } from '../../repo/walk.js';
import type { Done } from '../jobs.js';
import type { Run } from '../run.js';

// What is proved must be what is pushed: the commit holds it, the deployer gets it, and nothing takes it for more.

const NOT_PUSHED = 'not-pushed';

/** Git is asked once for all output folders. */
const ignoredFolders = (run: Job['run']): Map<string, string> =>
  run.once(['ignored output'], () => guardsOf([...run.outputFolders()].flatMap(mainFilesOf)));

const mainFilesOf = (folder: string): string[] => [join(folder, 'kustomization.yaml'), valuesFileOf(folder)];

/** The deployer that takes whatever lies at a path, unlisted. */
const sweeperOf = (path: string, deployers: readonly Deployer[]): Deployer | undefined =>
  deployers.find(({ standing, sweeps }) => standing === 'certain' && sweeps?.(path));

const takenWhole = (path: string, { name }: Deployer, fix: string, at: Diagnostic['at']): Diagnostic =>
  error('arrangement', `${name} would take ${showPath(path)} for something to deploy`, fix, at);

/** Why a job's output cannot lie in its folder. */
export async function misplacementOf(job: Job, planned: Planned): Promise<Diagnostic | undefined> {
  const { run, target, route } = job;
  const folder = run.files.physical(job.folder);
  if (run.spec.isGroupVars || !route.mainFile || !run.files.kindOf(folder)) return undefined;
  const { deployers, takersOf } = await walkRepository(repositoryOf(job), run);
  const sweeper = sweeperOf(folder, deployers);
  if (sweeper)
    return takenWhole(folder, sweeper, 'set "output" to a folder that it does not look into', target.at);
  const outsider = target.selected && takersOf(outputPaths(folder)).find((each) => isOutsider(job, each));
  if (outsider) {
    const message = `${outsider.name} takes ${showPath(folder)}, though the spec asks for something else there`;
    const fix = 'take out the line that lists it there, and run "tolerate generate"';
    return error('unwanted', message, fix, outsider.at);
  }
  // A command that reads the output needs no commit.
  const takers = (await planned.judged()).deployed.flatMap(({ deployer }) => deployer ?? []);
  if (takers.length === 0 && !isWiredIntoSource(job)) return undefined;
  const mainFile = join(folder, route.mainFile);
  const submodule = submoduleOf(folder, run.files.physical(run.spec.folder));
  const rules = takers.map(({ ignoredBy }) => ignoredBy?.(mainFile)).find(Boolean);
  const isIgnored = ignoredFolders(run).get(mainFile) === IGNORED;
  const why =
    (isIgnored && IGNORED) ||
    (submodule && `is in the submodule ${showPath(submodule)}`) ||
    (rules && `is left out by ${rules}`);
  if (!why) return undefined;
  const message = `${showPath(folder)} ${why}, so what deploys the source would not get it`;
  const fix = 'set "output" to a folder that is deployed';
  return holding(asDoubt(warning(NOT_PUSHED, message, fix, target.at)));
}

/** A finding for each file with edits of ours that would not last, or be in no commit. */
export async function uncommittedEdits(run: Run, finished: readonly Done<Emitted>[]): Promise<void> {
  const filesOf = ({ result: { edits = [] } }: Done<Emitted>): string[] => [
    ...new Set(
      edits.flatMap(({ path, text }) => (text.includes('# tolerate') ? run.files.physical(path) : [])),
    ),
  ];
  const files = finished.flatMap(filesOf);
  const guards = run.lasting(['guards of edits', files], () => guardsOf(files));
  for (const each of finished) {
    const { findings, target } = each.job;
    for (const file of filesOf(each)) {
      const isLeftOut = guards.get(file) === IGNORED && (await isPulled(each.planned));
      const why = isLeftOut ? IGNORED : whyNotEditable(file, run);
      if (!why) continue;
      const message = `${showPath(file)} ${why}, so an edit would be lost`;
      const fix = 'use "emit: auto" or a patch, and list the file in a kustomization of your own';
      findings.push(holding(warning(NOT_PUSHED, message, fix, target.at)));
    }
  }
}

/** Whether something in a cluster fetches the source from Git. */
const isPulled = async (planned: Planned): Promise<boolean> =>
  (await planned.judged()).deployed.some(({ deployer }) => deployer?.resource);

/** With these keys the spec is an object that Kustomize reads and then drops. */
export const AS_LOCAL_OBJECT = [
  'kind: TolerateSpec',
  "metadata: {name: tolerate, annotations: {config.kubernetes.io/local-config: 'true'}}",
];

/** The deployer that would read the spec as one of its manifests. */
export async function readerOfSpec(run: Run): Promise<Deployer | undefined> {
  const { file, isGroupVars } = run.spec;
  if (isGroupVars || !/\.ya?ml$/.test(file)) return undefined;
  return sweeperOf(run.files.physical(file), (await walkRepository(run.repository, run)).deployers);
}

export async function specInTheWay(run: Run): Promise<Diagnostic[]> {
  const { file } = run.spec;
  const text = run.files.peek(file);
  const reader = text === undefined ? undefined : await readerOfSpec(run);
  if (!reader || (reader.dropsLocal && text?.includes('config.kubernetes.io/local-config'))) return [];
  const lines = ['apiVersion: tolerate/v1', ...AS_LOCAL_OBJECT].join('\n');
  const fix = reader.dropsLocal
    ? `list it in .sourceignore, or add these lines to it:\n${lines}`
    : 'exclude it in the Application or in the generator of its ApplicationSet, or move it';
  return [takenWhole(file, reader, fix, startOf(showPath(file)))];
}
