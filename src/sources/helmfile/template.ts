import { openChart } from '../../charts/fetch/chart.js';
import type { Release } from '../../charts/release.js';
import type { Instance } from '../../charts/source.js';
import { type Diagnostic, holding } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { showPath } from '../../io/paths.js';
import { listAt } from '../../kube/path.js';
import { newScratch } from '../../repo/context.js';
import { type FieldTable, unread, unreadFields } from '../../repo/field-table.js';
import { isOurValuesFile } from '../../repo/generated.js';
import { type Job, valuesFileOf } from '../../repo/job.js';
import { fullName } from '../../repo/objects.js';
import type { Tree } from '../../repo/tree.js';
import { type HelmfileRelease, isInstalled, syncFlags } from './release.js';
import { CONSENT, emptyFiles, lacksConsent, runHelmfile, type StateRelease } from './state.js';
import { filesOf } from './values.js';
import { runsInject } from './wiring.js';

/** The fields of a release that our own render applies, or that cannot bear on its pods. Only helmfile applies the rest. */
const RELEASE_FIELDS: FieldTable = {
  applied: `name namespace chart version values secrets set setString valuesPathPrefix missingFileHandler kubeVersion apiVersions
    skipSchemaValidation installed condition dependencies devel kubeContext`,
  harmless: `labels needs hooks wait waitForJobs waitRetries timeout atomic force cleanupOnFail recreatePods createNamespace verify keyring
    historyMax disableValidation disableValidationOnInstall disableOpenAPIValidation skipDeps skipRefresh suppressDiff
    inherit deleteWait deleteTimeout cascade plainHttp takeOwnership syncReleaseLabels installedTemplate description chartPath`,
};

/** What only a deploy does to a release. A `prepare` hook may make or change the chart and its values. */
export function deployDoubts({ run, target }: Job, chosen: StateRelease): Diagnostic[] {
  const doubts: Diagnostic[] = [];
  const name = `the release ${fullName(chosen)}`;
  const hooks = [chosen.state, chosen.release].flatMap((each) => listAt(each, 'hooks'));
  if (!run.allowExec && hooks.some((hook) => listAt(hook, 'events').includes('prepare')))
    doubts.push(unread(`what a prepare hook does to ${name}, since it is not run`, CONSENT, target.at));
  const flags = syncFlags(chosen).unread;
  const cause = `what ${listed(flags)} in helmDefaults.syncArgs does to ${name}`;
  if (flags.length > 0) doubts.push(holding(unread(cause, 'move those values into the release', target.at)));
  return doubts;
}

/** Why `helmfile template` cannot be the judge of a release, if it cannot. */
function obstacleOf(
  { run, target }: Job,
  { chosen, all }: HelmfileRelease,
  release: Release,
): string | undefined {
  const texts = [...[...release.values, ...release.overrides].map(({ text }) => text), ...release.flags];
  // helmfile would decrypt or fetch these, and has no place for the copies that stand in for them.
  const secrets = [...listAt(chosen.release, 'secrets'), ...target.helm.values];
  if (secrets.length > 0 || texts.some((text) => /ref\+\w+:/.test(text))) return 'its secrets are not read';
  const isInOtherContext = all.some(
    (each) => each !== chosen && fullName(each) === fullName(chosen) && isInstalled(each),
  );
  if (syncFlags(chosen).flags.length > 0 || isInOtherContext)
    return '"helmfile template" does not render it as it is installed';
  // helmfile would fetch these by itself, from where the helmfile says.
  const hasDependencies = listAt(chosen.release, 'dependencies').length > 0;
  if (hasDependencies && (run.offline || run.mirrors.length > 0)) return 'it would download its dependencies';
  return undefined;
}

/** What `verify` needs of `helmfile template`, which is the judge of what helmfile deploys. */
export function templateOf(
  job: Job,
  helmfile: HelmfileRelease,
  bare: Tree,
  ours = valuesFileOf(job.folder),
): Pick<Instance, 'template' | 'beyondHelm'> {
  const { run, target } = job;
  const { source, chosen, all } = helmfile;
  const isInjected = runsInject(job, chosen);
  const beyondHelm = [
    ...unreadFields(chosen.release, RELEASE_FIELDS).filter(
      (key) => !(isInjected && key.startsWith('postRenderer')),
    ),
    ...['postRenderer', 'args', 'templateArgs'].filter((key) => chosen.defaults[key]?.toString()),
  ];
  const subject = `the release ${fullName(chosen)}${beyondHelm.length > 0 ? `, with its ${listed(beyondHelm)}` : ''}`;
  const byHand = `make "helmfile --file ${showPath(source.file.path)} template" work, and check its pods by hand`;
  const doubt = (cause: string, fix = byHand): Diagnostic =>
    unread(`what helmfile renders for ${subject}, since ${cause}`, fix, target.at);

  const template: Instance['template'] = async (release, withOutput) => {
    // helmfile would need tolerate installed, only to apply the patches that our own render does.
    if (isInjected && beyondHelm.length === 0) return undefined;
    const obstacle = obstacleOf(job, helmfile, release);
    if (obstacle) return beyondHelm.length > 0 ? doubt(obstacle) : undefined;
    const chart = await openChart({ ...release.chart, revision: undefined }, run);
    const absent = filesOf(chosen, 'values').filter((path) => !run.files.kindOf(path) && !/[*?[]/.test(path));
    const standIns = emptyFiles(release.stubs ? absent : []);
    const written = [ours, ...filesOf(chosen, 'values').filter((path) => isOurValuesFile(path, run))];
    for (const path of withOutput ? [] : written) standIns.set(path, bare.read({ path }));
    const versions = target.helm.apiVersions?.join();
    const flags = [
      `--selector=name=${chosen.name}${chosen.namespace ? `,namespace=${chosen.namespace}` : ''}`,
      `--chart=${chart.path}`,
      `--kube-version=${release.kubeVersion}`,
      ...(listAt(chosen.release, 'dependencies').length > 0 ? [] : ['--skip-deps']),
      ...(run.followsAll ? ['--include-crds', '--skip-tests'] : []),
      ...(release.stubs ? [`--values=${newScratch(run).write('stubs.yaml', release.stubs.text)}`] : []),
      // helmfile keeps only its last --args.
      ...(versions ? [`--args=--api-versions=${versions}`] : []),
    ];
    const options = { flags, standIns, runsInject: isInjected, through: all };
    const result = await runHelmfile('template', source, run, options);
    if (result.ok) return result.stdout;
    return lacksConsent(result)
      ? doubt('"helmfile template" would run a hook, a plugin or a post-renderer', CONSENT)
      : doubt(`it fails:\n${result.stderr.split('\n').slice(-12).join('\n')}`);
  };
  return { template, beyondHelm };
}
