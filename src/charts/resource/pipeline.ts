import { join } from 'node:path';
import { InputError } from '../../diagnostics/failure.js';
import { showPath } from '../../io/paths.js';
import { getAt } from '../../kube/path.js';
import { isInList } from '../../kube/values.js';
import type { Job, Planned } from '../../repo/job.js';
import { listsComponent } from '../../repo/objects.js';
import type { Layer } from '../../spec/model.js';
import { needsNoChart } from '../chartless.js';
import { planUnseen } from '../declared.js';
import { outrankingWarnings } from '../outranking.js';
import type { Placeholders } from '../placeholders.js';
import { planRelease, type PostRendering } from '../planning.js';
import { releaseOf, type Release } from '../release.js';
import { loadValues } from '../values.js';
import { checkUnseen, checkWritten } from './check.js';
import type { Dialect } from './dialect.js';
import { emitOutcome } from './output.js';
import { afterOwnPatches, postRenderPatches } from './post-rendering.js';
import type { Reading } from './reading.js';
import { layersOf, loadSubject, type Layers, type Subject } from './subject.js';

const FIXES = {
  values: 'move the list to values of lower precedence, or use "emit: component" or "emit: in-place"',
  flags: "move it from the parameter or targetPath into the release's values",
};

/** The spec's own tolerations may hold placeholders too, and are rendered as the cluster will see them. */
function withFilled(job: Job, placeholders: Placeholders): Job {
  const fill = (layer: Layer): Layer => ({
    ...layer,
    additions: layer.additions.map((addition) => ({
      ...addition,
      tolerations: addition.tolerations.map((each) => placeholders.fillToleration(each)),
    })),
  });
  const { layers, rules } = job.target;
  const filled = {
    layers: layers.map(fill),
    rules: rules.map((rule) => ({ ...rule, layer: fill(rule.layer) })),
  };
  return { ...job, target: { ...job.target, ...filled } };
}

function unrendered(job: Job, subject: Subject, { placeholders }: Reading, layers: Layers): Planned {
  const allValues = loadValues(layers.values);
  const { blind, assignments } = planUnseen(job, allValues, false);
  const outcome = { assignments, allValues, patches: [], placeholders, isWired: Boolean(layers.ours) };
  return {
    plans: [],
    blind,
    emit: (layout) => emitOutcome(job, subject, outcome, layout),
    async verify() {
      await checkUnseen(job, subject, assignments, outcome.isWired);
      return undefined;
    },
  };
}

function postRenderingOf({ target, folder }: Job, { dialect, found, surroundings }: Subject): PostRendering {
  const component = join(folder, 'post-render');
  const isApplied =
    target.emit !== 'values' ||
    target.helm.postRender === true ||
    listsComponent(surroundings.catalog, component);
  return {
    covers: (workload) => isApplied && dialect.isPostRendered(found, workload),
    advice: (workload) =>
      isApplied || !dialect.isPostRendered(found, workload)
        ? dialect.advice(found, workload)
        : `list ${showPath(component)} under "components" in a kustomization above the release and set helm.postRender to true, or use "emit: component"`,
  };
}

async function rendered(
  job: Job,
  subject: Subject,
  reading: Reading,
  release: Release,
  isWired: boolean,
): Promise<Planned> {
  const { dialect, found, written = found, surroundings } = subject;
  const { placeholders } = reading;
  const fromHelm = await planRelease(job, release, {
    postRendering: () => postRenderingOf(job, subject),
    editsList: (list) =>
      job.target.emit === 'in-place' &&
      Array.isArray(getAt(dialect.valuesOf(written, surroundings).present(), list)),
  });
  const planned = await afterOwnPatches(job, subject, fromHelm, reading.patches);
  let solved: ReturnType<typeof planned.output> | undefined;
  const output: typeof planned.output = () => (solved ??= planned.output());
  return {
    plans: planned.plans,
    blind: planned.blind,
    async emit(layout) {
      const { assignments, remainders, findings } = await output();
      job.findings.push(...findings);
      const allValues = assignments.some(({ path }) => isInList(path)) ? await planned.probe.values() : {};
      const patches = postRenderPatches(subject, planned, remainders, placeholders);
      const outcome = { assignments, allValues, patches, placeholders, isWired };
      return { ...(await emitOutcome(job, subject, outcome, layout)), probed: true };
    },
    verify: () => checkWritten(job, subject, release, { ...planned, output }),
  };
}

/** Plans a release that a Kubernetes object describes. */
export async function planDescribed(typed: Job, dialect: Dialect): Promise<Planned> {
  const subject = await loadSubject(typed, dialect);
  const reading = dialect.read(subject.found, subject.surroundings);
  const job = withFilled(typed, reading.placeholders);
  const bare = releaseOf(job.target.helm, reading.described, job.run.spec.folder);
  const isBlind = await needsNoChart(job, bare, subject.edited);
  if (!bare && !isBlind) throw new InputError(reading.noChart ?? []);
  const release = isBlind ? undefined : bare;

  const layers = await layersOf(job, reading, release?.chart);
  const { values, overrides, ours } = layers;
  const { flags = [] } = reading.described;
  job.findings.push(
    ...reading.findings,
    ...outrankingWarnings({ overrides, flags }, FIXES, subject.found.at),
  );
  if (!release) return unrendered(job, subject, reading, layers);
  return rendered(job, subject, reading, { ...release, values, overrides }, Boolean(ours));
}
