import { basename, dirname, join } from 'node:path';
import { ONE_SETTING } from '../../charts/outranking.js';
import { readValuesFile, releaseOf } from '../../charts/release.js';
import type { Described } from '../../charts/resource/controller.js';
import { deployedInstances, ownInstances } from '../../charts/resource/instances.js';
import type { Description, Instance } from '../../charts/source.js';
import type { ValuesText } from '../../charts/values.js';
import { isTextOf } from '../../charts/view.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { parsePattern, type Path, stringsIn } from '../../kube/path.js';
import { valuesOf } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import { doubtsOfInstalls } from '../../repo/commands.js';
import { type Deployer, isAnswer, isOrphan, keyOfDeployer, takesAny } from '../../repo/deployer.js';
import { repositoryOf } from '../../repo/deployers.js';
import { unread } from '../../repo/field-table.js';
import { type Job, valuesFileOf } from '../../repo/job.js';
import type { Resource } from '../../repo/objects.js';
import { doubtsOfOtherTools } from '../../repo/other-tools.js';
import { type Tree, treeOf } from '../../repo/tree.js';
import { walkRepository } from '../../repo/walk.js';
import { byHand } from '../../repo/wiring.js';
import type { FileReference, Target } from '../../spec/model.js';
import { SOURCES } from '../index.js';
import { doubtsOfParents } from './local-charts.js';
import { doubtsOfValues, unreadValuesOf } from './unread-values.js';

/** The objects that describe releases, each with its controller, but for those that other components have as their source. */
async function describedReleases(job: Job, all: readonly Deployer[], tree: Tree): Promise<Described[]> {
  const repository = repositoryOf(job);
  const rendered = new Set(
    all.flatMap(({ resource, made = [] }) => (resource && !resource.origin ? [resource, ...made] : made)),
  );
  const ofKind = (kind: string, group: string): Resource[] => [
    ...repository.ofKind(kind, group),
    ...[...rendered].filter((each) => each.kind === kind),
  ];
  const described: Described[] = [];
  for (const { name, releaseKinds = {}, controller } of SOURCES) {
    if (!controller) continue;
    const claimed = job.run.spec.targets.flatMap(({ source }) => (source.type === name ? source.paths : []));
    const resources = Object.entries(releaseKinds)
      .flatMap(([group, kinds]) => kinds.flatMap((kind) => ofKind(kind, group)))
      .filter(({ origin }) => !origin || !claimed.some((source) => takesAny(source, [origin.path], tree)));
    for (const resource of resources) {
      const build = await tree.build(resource.origin ?? { path: repository.root, parts: [] });
      const surroundings = { job, tree, build, repository };
      described.push({ controller: await controller(resource.kind), resource, all, surroundings });
    }
  }
  return described;
}

/** A setting of one item starts from the list of a values file, and from an empty one where that is the chart's own. */
function emptiedLists(flags: readonly string[] = []): ValuesText[] {
  const lists = flags.flatMap((flag) => {
    const path = parsePattern(/^--set[\w-]*=([^=[]+)\[/.exec(flag)?.[1] ?? '');
    return path?.[0] ? { path: path as Path, value: [] } : [];
  });
  return lists.length > 0 ? [{ name: ONE_SETTING, text: JSON.stringify(valuesOf(lists)) }] : [];
}

/** The chart's own values.yaml, where a component lists that among its values. */
const defaultsOf = ({ target }: Job, chart: string | undefined): FileReference[] =>
  target.helm.values.filter(({ path }) => chart && physicalPath(path) === join(chart, 'values.yaml'));

/** An instance whose description is changed in the same way without our output, which is `tree`, and with it. */
const revised = (
  instance: Instance,
  tree: Tree,
  revise: (each: Description, tree: Tree) => Description,
): Instance => ({
  ...instance,
  description: revise(instance.description, tree),
  after: () => instance.after().then((each) => each && revise(each, treeOf(instance.job.run, 'nothing'))),
});

/** An instance of another source, whose values are written where this component's are. */
function adopted(
  instance: Instance,
  described: Described,
  own: Instance,
  defaults: FileReference[],
): Instance {
  const { resource, controller, surroundings } = described;
  const { job } = own;
  const adopt = (description: Description, tree: Tree): Description => ({
    ...description,
    // Nothing would apply the patches.
    home: { ...own.description.home, patchesFor: () => [] },
    postRendering: (major) => ({
      ...description.postRendering(major),
      isOn: false,
      advice: () =>
        controller.patching
          ? `make ${describe(resource)} the source of this component, so that its pods can be patched`
          : `${describe(resource)} has no post-renderer. To leave the pod as it is, give it a workload rule with "skip: true"`,
    }),
    async stack(chart) {
      const stack = await description.stack(chart);
      const emptied = emptiedLists(description.flags);
      const below = defaults.flatMap((file) => [readValuesFile(file, tree), ...emptied]);
      return { ...stack, listed: [...below, ...stack.listed] };
    },
  });
  const deployer = instance.deployer ?? {
    path: job.folder,
    at: resource.at,
    name: describe(resource),
    standing: 'certain',
    cluster: dirname(resource.origin?.path ?? job.folder),
    resource,
    findings: [],
  };
  return { ...revised(instance, surroundings.tree, adopt), deployer };
}

/** The release as an entry of `deploy` has it. */
function ofEntry(deployer: Deployer, own: Instance, tree: Tree): Instance {
  const { job } = own;
  const { helm, component } = deployer.entry as Target;
  const files = [...defaultsOf(job, deployer.path), ...helm.values];
  const withValues = (description: Description, state: Tree): Description => ({
    ...description,
    name: helm.release ?? component,
    namespace: helm.namespace,
    stack: async () => ({ listed: files.map((file) => readValuesFile(file, state)) }),
  });
  const step = `pass ${showPath(valuesFileOf(job.folder))} to helm last, and list it so in ${deployer.name}`;
  return {
    ...revised(own, tree, withValues),
    deployer,
    wiring: (lacks) => (lacks.output ? [byHand(job, step)] : lacks.postRenderer ? own.wiring(lacks) : []),
  };
}

/** The releases of the repository that install a component's chart with its values files, or that read our own. */
export async function deployedReleases(own: Instance, tree: Tree, doubts: Diagnostic[]): Promise<Instance[]> {
  const { job } = own;
  const { run, target } = job;
  const chart = releaseOf(target.helm, own.description, run.spec.folder)?.chart;
  if (!chart || target.via) return [];
  const folder = 'path' in chart ? physicalPath(chart.path) : undefined;
  const chartName = basename('path' in chart ? chart.path : chart.name);
  const defaults = defaultsOf(job, folder);
  const ours = valuesFileOf(job.folder);
  const files = target.helm.values
    .filter((file) => !defaults.includes(file))
    .map(({ path }) => physicalPath(path))
    .filter((path) => path !== ours);
  const local = folder ? [folder] : [];
  const repository = repositoryOf(job);
  const { deployers: all, doubtsOf } = await walkRepository(repository, run);
  doubts.push(...doubtsOf([...local, ...files]), ...doubtsOfOtherTools(repository, local, ours, chartName));
  const edited = own.description.home.file;
  if (edited && dirname(edited) === folder && (target.selected ?? basename(edited) === 'values.yaml'))
    doubts.push(...doubtsOfValues(folder, unreadValuesOf(folder, all, repository, job), job));
  if (folder && edited === join(folder, 'values.yaml') && (target.selected ?? target.routes))
    doubts.push(...doubtsOfParents(folder, all, repository, job));
  const entries = all.filter(
    ({ entry, path }) => entry?.helm.chart && (folder ? path === folder : basename(path) === chartName),
  );
  if (folder) doubts.push(...doubtsOfInstalls(job, repository, folder, entries.length > 0));
  const declared = entries.filter((each) => {
    const reads = (file: string): boolean => each.chart?.values.includes(file) === true;
    const isMeant = edited !== undefined || (target.selected?.deployers.has(keyOfDeployer(each)) ?? true);
    return reads(ours) || (isMeant && files.every(reads));
  });
  const signs = [...[...local, ...files, job.folder].map((path) => basename(path)), '{{'];

  async function instancesOf(described: Described): Promise<Instance[]> {
    const { resource } = described;
    const takers = all.filter(
      (each) => !isOrphan(each) && takesAny(each, [resource.origin?.path ?? ''], tree),
    );
    const text = JSON.stringify(resource.object.spec ?? {});
    const mayReadIt =
      signs.some((sign) => text.includes(sign)) ||
      takers.some((each) => takesAny(each, [...files, ours], tree));
    if (!mayReadIt) return [];
    const failures: Diagnostic[] = [];
    const instances =
      takers.length > 0
        ? (await allOrFail(takers.map((each) => deployedInstances(described, each, true, failures)))).flat()
        : ownInstances(described, resource.origin);
    if (folder && text.includes(basename(folder))) doubts.push(...failures);
    const kept: Instance[] = [];
    for (const instance of instances) {
      const { chart: theirs, stack, pinned } = instance.description;
      doubts.push(...(files.length > 0 ? files : local).flatMap((path) => pinned?.get(path) ?? []));
      const isSameChart = theirs !== undefined && 'path' in theirs && physicalPath(theirs.path) === folder;
      if (!isSameChart && theirs && 'path' in theirs) continue;
      const { listed } = await stack();
      const reads = (file: string): boolean => listed.some((each) => isTextOf(file, each, run.files));
      if (reads(ours) || (files.length > 0 ? files.every(reads) : isSameChart))
        kept.push(adopted(instance, described, own, defaults));
    }
    return kept;
  }

  // An object that does not name the chart is some other component's concern.
  const leniently = (described: Described): Promise<Instance[]> =>
    instancesOf(described).catch((failure: unknown) => {
      if (!isAnswer(failure)) throw failure;
      const { resource } = described;
      const [{ code, message, fix, at = resource.at }] = failure.diagnostics as [Diagnostic];
      const namesChart = stringsIn(resource.object.spec).some((text) => basename(text) === chartName);
      const cause = `${describe(resource)}, which installs this chart and cannot be read: ${message}`;
      if (code !== 'wrong-source' && namesChart) doubts.push(unread(cause, fix, at));
      return [];
    });
  const described = await allOrFail((await describedReleases(job, all, tree)).map(leniently));
  return [...declared.map((each) => ofEntry(each, own, tree)), ...described.flat()];
}
