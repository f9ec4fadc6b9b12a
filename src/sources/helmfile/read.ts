import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { releaseSource } from '../../charts/read-source.js';
import type { Description, Instance } from '../../charts/source.js';
import { fileHome, ownPostRenderer } from '../../charts/values-file.js';
import { type Diagnostic, error, holding, warning } from '../../diagnostics/diagnostic.js';
import { allOrFail, badInput } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { listAt, textAt } from '../../kube/path.js';
import type { ReadSource } from '../../place/delivery.js';
import { type Deployer, isAnswer } from '../../repo/deployer.js';
import { ownFolderOf } from '../../repo/deployers.js';
import { unread } from '../../repo/field-table.js';
import { isOurFolder, isOurValuesFile } from '../../repo/generated.js';
import { type Job, sourcePathOf, valuesFileOf } from '../../repo/job.js';
import { fullName } from '../../repo/objects.js';
import { type Tree, treeOf } from '../../repo/tree.js';
import { hasFolder } from '../../routes/index.js';
import type { FileReference } from '../../spec/model.js';
import { environmentsOfSource } from './installed.js';
import { twinsOf } from './lines.js';
import { chartOf, type HelmfileRelease, isInstalled, readHelmfile } from './release.js';
import type { StateRelease } from './state.js';
import { deployDoubts, templateOf } from './template.js';
import { isFolderOfObjects, valuesPathsOf } from './typed.js';
import { filesOf, readHelmfileValues } from './values.js';
import {
  differsElsewhere,
  listsNoValues,
  postRendering,
  refuseWiderEntry,
  releaseWiring,
  runsInject,
  valuesWiring,
} from './wiring.js';

/** The last plain values file of the release. */
async function fileToEdit(job: Job, helmfile: HelmfileRelease): Promise<FileReference> {
  const { run, target, findings } = job;
  const { chosen, all } = helmfile;
  const { values } = await readHelmfileValues(helmfile, treeOf(run, 'nothing'), job);
  const path = values.findLast(({ file }) => file && !isOurValuesFile(file, run))?.file;
  if (!path) {
    const message = `the release ${fullName(chosen)} has no plain values file to edit in place`;
    const fix = target.routes
      ? 'run "tolerate generate", which adds one'
      : 'list one in the helmfile, or use "emit: values"';
    throw badInput('missing-key', message, fix, target.at);
  }
  // Components that edit one file must agree on the result.
  const editors = target.routes ? [] : run.spec.targets.filter((each) => !hasFolder(each));
  const isComponent = ({ name }: StateRelease): boolean =>
    editors.some(({ source }) => source.type === target.source.type && source.name === name);
  const others = all.filter(
    (each) => each !== chosen && filesOf(each, 'values').includes(path) && !isComponent(each),
  );
  const message = `${showPath(path)} is also read by ${listed(others.map(fullName))}, which the edit will change too`;
  const fix = 'list a file of its own last, or use "emit: values"';
  if (others.length > 0) findings.push(holding(warning('shared-values-file', message, fix, target.at)));
  return { path };
}

async function instanceOf(job: Job, helmfile: HelmfileRelease): Promise<Instance> {
  const { run, target, route } = job;
  const { source, chosen, described } = helmfile;
  const { home, tree: bare } = fileHome(job, route.editsSource && (await fileToEdit(job, helmfile)));

  const folder = !target.helm.chart && described.chart && 'path' in described.chart && described.chart.path;
  if (folder && isFolderOfObjects(folder, run.files)) {
    const cause = `the release ${fullName(chosen)} deploys ${showPath(folder)}, which is not a chart, and so has no values`;
    const fix = 'make that folder the source: "manifests" with "emit: in-place", or "kustomize"';
    throw badInput('wrong-source', cause, fix, source.file.at);
  }
  const dependencies = listAt(chosen.release, 'dependencies').flatMap((each) => {
    const chart = chartOf(each, helmfile, run);
    return chart ? { chart, alias: textAt(each, 'alias') } : [];
  });
  const message = `only helmfile can fetch the chart of the release ${fullName(chosen)}`;
  const noChart = error('unresolved-reference', message, 'set helm.chart to a local copy', source.file.at);
  async function describe(tree: Tree, postRenderers: string[]): Promise<Description> {
    const { values, secrets, findings, unknowns } = await readHelmfileValues(helmfile, tree, job);
    const revision = dependencies.length > 0 && { revision: { dependencies } };
    return {
      ...described,
      noChart,
      madeFrom: [chosen.release, chosen.state.helmDefaults],
      stack: async () => ({ listed: values, above: secrets, ...revision }),
      postRenderers,
      postRendering: (major) => postRendering(job, chosen, major),
      home: {
        ...home,
        changes: (outcome) => ({ ...home.changes(outcome), listsNoValues: listsNoValues(job, chosen) }),
      },
      unknowns,
      findings: [...findings, ...deployDoubts(job, chosen)],
    };
  }
  return {
    job,
    description: await describe(bare, []),
    isJudged: true,
    isFinal: true,
    after: () => describe(treeOf(run, 'nothing'), ownPostRenderer(job, runsInject(job, chosen))),
    wiring: (lacks) => releaseWiring(job, helmfile, lacks),
    wiringApart: (folder) => valuesWiring({ ...job, folder }, helmfile, true),
    ...templateOf(job, helmfile, bare, home.file),
  };
}

/** The release in each other environment that gives it the same files, and where templates may make another of it. */
async function elsewhere(job: Job, own: HelmfileRelease, doubts: Diagnostic[]): Promise<HelmfileRelease[]> {
  const { run, target } = job;
  const { source, chosen } = own;
  const theirs = ({ release, file }: StateRelease): string[] =>
    valuesPathsOf(release, '', file, run.files).filter(
      (path) => !isOurFolder(dirname(physicalPath(path)), run),
    );
  const files = theirs(chosen);
  // A source that names no environment means them all.
  const meansAll = source.environment === undefined && !job.route.editsSource;
  const names = new Set(environmentsOfSource(job, own));
  names.delete(source.environment ?? 'default');
  // Each of these has a row, and may need a line of its own.
  const listing = job.route.editsSource ? undefined : target.selected?.clusters;
  const readIn = (environment: string): Promise<HelmfileRelease | []> =>
    readHelmfile({ ...source, environment }, run).catch((failure: unknown) => {
      if (!isAnswer(failure)) throw failure;
      const [{ code, message, fix }] = failure.diagnostics as [Diagnostic];
      const mayShare = meansAll || (target.selected?.clusters.includes(environment) ?? true);
      const cause = `the release in the environment ${environment}, which a change would reach too: ${message}`;
      if (mayShare && code !== 'wrong-source') doubts.push(holding(unread(cause, fix, target.at)));
      return [];
    });
  const hasTemplates = files.some((file) => file.endsWith('.gotmpl'));
  const others = await allOrFail([...names].filter((name) => listing?.includes(name) ?? true).map(readIn));
  return others.flat().filter(({ chosen: other }) => {
    if (listing) return isInstalled(other);
    const isReached = isInstalled(other) && (meansAll || isDeepStrictEqual(theirs(other), files));
    return isReached && (hasTemplates || !isDeepStrictEqual(other.release, chosen.release));
  });
}

/** A release with its environment as its deployer. */
async function inEnvironment(job: Job, helmfile: HelmfileRelease): Promise<Instance> {
  const { file, environment = 'default' } = helmfile.source;
  const deployer: Deployer = {
    ...file,
    name: `the environment ${environment}`,
    standing: 'certain',
    cluster: join(file.path, environment),
    clusterName: environment,
    findings: [],
  };
  const folder = ownFolderOf(job, deployer);
  const hasOwn = filesOf(helmfile.chosen, 'values').includes(valuesFileOf(folder));
  return { ...(await instanceOf(hasOwn ? { ...job, folder } : job, helmfile)), deployer };
}

export async function read(job: Job): Promise<ReadSource> {
  const { source, routes, selected } = job.target;
  const named = await readHelmfile({ ...source, file: sourcePathOf(job) }, job.run);
  const helmfile = { ...named, twins: await twinsOf(job, named) };
  refuseWiderEntry(job, helmfile.chosen);
  const own = await instanceOf(job, helmfile);
  // What we choose to edit or wire reaches those environments too, unless the spec has a component for each.
  const isShared =
    selected ??
    (job.route.editsSource ? routes : !differsElsewhere(job) && (routes ?? source.environment === undefined));
  const doubts: Diagnostic[] = [];
  const others = isShared ? await elsewhere(job, helmfile, doubts) : [];
  const all = others.length > 0 ? [helmfile, ...others] : [];
  const deployed = await allOrFail(all.map((each) => inEnvironment(job, each)));
  return releaseSource(job, { own: [own], deployed, unread: doubts });
}
