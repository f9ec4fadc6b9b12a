import { dirname, join } from 'node:path';
import { needsNoChart, type EditedValues } from '../../charts/chartless.js';
import { probed } from '../../charts/helm-chart.js';
import { valuesHome, type ValuesHome } from '../../charts/helm-values.js';
import { outrankingWarnings } from '../../charts/outranking.js';
import type { PostRendering } from '../../charts/planning.js';
import { readValuesFile, releaseOf } from '../../charts/release.js';
import { fullName } from '../../charts/resource/choice.js';
import type { ReferencedValues } from '../../charts/resource/reading.js';
import { valuesFileOf } from '../../charts/resource/subject.js';
import { loadValues } from '../../charts/values.js';
import { error, warning } from '../../diagnostics/diagnostic.js';
import { InputError } from '../../diagnostics/failure.js';
import { listed, shellLine } from '../../diagnostics/format.js';
import { helmPluginFolder } from '../../io/helm-plugin.js';
import { showPath, wayFrom } from '../../io/paths.js';
import { listAt } from '../../kube/path.js';
import type { Job, Pipeline } from '../../repo/job.js';
import { isOurValuesFile } from '../../repo/objects.js';
import type { DescribedRelease } from '../../spec/model.js';
import { printFlow } from '../../yaml/print.js';
import { injectWords } from '../helm/commands.js';
import { unrendered } from '../helm/read.js';
import { readHelmfile, type HelmfileRelease } from './release.js';
import { filesOf, readHelmfileValues, type HelmfileValues } from './values.js';

const FIXES = {
  values: 'move the list to an earlier values file, or use "emit: values" and list our file last',
  flags: 'move it from "set" into a values file',
};
const AFTER_HELM = ['jsonPatches', 'strategicMergePatches', 'transformers'];

/** Which of the release's values is edited, or is ours. -1 where ours is not listed yet. */
function placeOfOurs(job: Job, { chosen, all }: HelmfileRelease, values: ReferencedValues[]): number {
  const { run, target, findings } = job;
  if (target.emit === 'values') return values.findIndex(({ file }) => file === valuesFileOf(job));
  const place = values.findLastIndex(({ file }) => file && !isOurValuesFile(file, run));
  const file = values[place]?.file;
  if (!file) {
    const message = `"emit: in-place" edits the last plain values file, and the release ${fullName(chosen)} has none`;
    throw new InputError(
      error('no-values-file', message, 'list one in the helmfile, or use "emit: values"', target.at),
    );
  }
  const others = all.filter((each) => each !== chosen && filesOf(each, 'values').includes(file));
  const message = `${showPath(file)} is also read by ${listed(others.map(fullName))}, which the edit will change too`;
  if (others.length > 0)
    findings.push(
      warning('shared-values-file', message, 'list a file of its own last, or use "emit: values"', target.at),
    );
  return place;
}

/** The plain Helm home of one file, set among the release's other values. */
async function homeAt(job: Job, place: number, { values, secrets }: HelmfileValues): Promise<ValuesHome> {
  const { run, target } = job;
  const home = await valuesHome(job, target.emit === 'in-place' ? [{ path: values[place]?.file ?? '' }] : []);
  const copies = target.helm.values.map((file) => readValuesFile(file, run.inputs));
  const under = [...(place === -1 ? values : values.slice(0, place)), ...copies];
  const over = [...(place === -1 ? [] : values.slice(place + 1)), ...secrets];
  return {
    ...home,
    layers: { values: [...under, ...home.layers.values], overrides: over },
    written() {
      const written = home.written();
      return { ...written, values: [...under, ...(written.values ?? [])] };
    },
  };
}

function postRendering(job: Job, major: number): PostRendering {
  const isHidden = (hooks: readonly string[]): boolean => major < 4 && hooks.length > 0;
  const patch = `its patch is in ${showPath(join(job.folder, 'post-render'))}`;
  return {
    covers: ({ hooks }) => job.target.helm.postRender === true && !isHidden(hooks),
    advice: ({ hooks }) =>
      isHidden(hooks)
        ? `${patch}, but Helm 3 hides hooks from a post-renderer. Use Helm 4, or copy it to the release's jsonPatches`
        : `${patch}. To apply it, set helm.postRender to true, and give the release:\npostRenderer: tolerate\npostRendererArgs: ${printFlow(injectWords(job))}${major < 4 ? '' : `\nHelm 4 needs the plugin: ${shellLine(['helm', 'plugin', 'install', helmPluginFolder()])}`}`,
  };
}

const editedValues = ({ layers, written }: ValuesHome): EditedValues => [
  loadValues(written().values ?? []),
  loadValues(layers.values),
];

export const pipeline: Pipeline = async (job) => {
  const { run, target, findings } = job;
  const source = target.source as DescribedRelease;
  const helmfile = await readHelmfile(source, run);
  const { chosen, described } = helmfile;
  const read = await readHelmfileValues(source, helmfile, target.helm.stubs !== undefined, run);
  const place = placeOfOurs(job, helmfile, read.values);
  const home = await homeAt(job, place, read);
  const { overrides } = home.layers;
  findings.push(
    ...read.findings,
    ...outrankingWarnings({ overrides, flags: described.flags ?? [] }, FIXES, target.at),
  );
  const unapplied = AFTER_HELM.filter((key) => listAt(chosen.release, key).length > 0);
  if (unapplied.length > 0) {
    const message = `not checked: what the release's ${listed(unapplied)} do after helm`;
    findings.push(warning('not-checked', message, 'check that they replace no tolerations', target.at));
  }

  const release = releaseOf(target.helm, { ...described, ...home.layers }, run.spec.folder);
  const isBlind = await needsNoChart(
    job,
    release,
    target.emit === 'in-place' ? editedValues(home) : undefined,
  );
  if (!release && !isBlind) {
    const message = `only helmfile can fetch the chart of the release ${fullName(chosen)}`;
    throw new InputError(
      error('unresolved-reference', message, 'set helm.chart to a local copy', source.file.at),
    );
  }
  const planned =
    release && !isBlind
      ? await probed(job, release, home, (major) => postRendering(job, major))
      : unrendered(job, home);
  const entry = printFlow(wayFrom(dirname(chosen.file), valuesFileOf(job)));
  const wiring =
    place === -1
      ? `add last to the values of ${fullName(chosen)} in ${showPath(chosen.file)}: ${entry}`
      : undefined;
  return {
    ...planned,
    emit: async (layout) => ({ ...(await planned.emit(layout)), wiring }),
    verify() {
      const message = `not checked: that ${showPath(valuesFileOf(job))} is deployed. The release does not list it`;
      if (wiring) findings.push(warning('wiring-not-checked', message, wiring, target.at));
      return planned.verify();
    },
  };
};
