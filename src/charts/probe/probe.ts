import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting, InputError } from '../../diagnostics/failure.js';
import type { Field } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import { cached, digest, SealedEntry } from '../../io/cache.js';
import { type Helm, messageOf } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import { isBuiltInGroup, type KindTable, rowsOf, withRows } from '../../kube/kinds.js';
import { remembered } from '../../kube/memo.js';
import { type Data, dataAt, sortedJson } from '../../kube/path.js';
import { type Assignment, isInList, withWholeLists } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import type { Context, Knowledge } from '../../repo/context.js';
import type { RawDocument } from '../../yaml/stream.js';
import { type ChartSurvey, survey } from '../candidates/candidates.js';
import type { Chart } from '../fetch/chart-files.js';
import { effectiveValues, templatesOf } from '../fetch/chart-tree.js';
import { openChart } from '../fetch/chart.js';
import { helmOf } from '../fetch/tools.js';
import { type Release, valuesStack } from '../release.js';
import { asValuesText, loadValues, mergeValues, type ValuesText } from '../values.js';
import { type Baseline, baselineOf, isNamedAnew, PlainRender } from './baseline.js';
import { blame } from './blame.js';
import type { RenderedWorkload, Trial } from './questions.js';
import { readRender, workloadsInRender } from './render.js';
import { type Mode, renderRelease } from './renderer.js';
import { borrowed, shapeOf } from './siblings.js';
import { classify } from './side-effects.js';

/** A trial, with what helm printed. */
export interface FreshTrial {
  trial: Trial;
  /** The render on install, and on upgrade if that has pods of its own. */
  texts: string[];
  /** helm's message, where it failed. */
  message?: string;
}

const failed = (message: string): FreshTrial => ({
  trial: { ok: false, refused: [], suspects: [], wantsString: false },
  texts: [],
  message,
});

const hasOtherEffects = (trial: Trial): boolean =>
  trial.ok && trial.sideEffects.some(({ kind }) => kind === 'other');

/** The APIs outside Kubernetes' own that templates test for before they start a workload. */
function apisBeforePods(templates: readonly string[], kinds: KindTable): string[] {
  const apis = templates.flatMap((text) => {
    const last = [...text.matchAll(/^kind: *["']?(\w+)/gm)].findLast(([, kind = '']) => kinds.has(kind));
    return [...text.slice(0, last?.index ?? 0).matchAll(/APIVersions\.Has +"([^"]+)"/g)].map(
      ([, api = '']) => api,
    );
  });
  return [...new Set(apis)].filter((api) => !isBuiltInGroup(api.split('/')[0] ?? ''));
}

/** Asks a release's chart by running helm. Every answer is cached under a hash of all that went into it. */
export class ReleaseProbe {
  private readonly answers = new Map<string, Promise<unknown>>();
  private readonly key: string;
  baseline!: Baseline;

  constructor(
    readonly helm: Helm,
    private readonly chart: Chart,
    private readonly release: Release,
    private readonly knowledge: Knowledge,
    private readonly kindsDigest: string,
    /** What markers have shown of other releases, by their shape. */
    private readonly siblings: Map<string, Promise<Trial>>,
  ) {
    const { name, namespace, kubeVersion, apiVersions, flags, values, stubs, overrides } = release;
    const texts = [values, stubs ? [stubs] : [], overrides].map((stack) => stack.map(({ text }) => text));
    const tools = [helm.version, chart.digest, kindsDigest, FIELDS.map((field) => field.name)];
    this.key = digest([JSON.stringify([...tools, name, namespace, kubeVersion, apiVersions, flags, texts])]);
  }

  private once<T>(question: unknown[], work: () => Promise<T>): Promise<T> {
    return remembered(this.answers, JSON.stringify(question), work) as Promise<T>;
  }

  private remembered<T>(question: unknown[], work: () => Promise<T>): Promise<T> {
    return this.once(question, () => cached([this.key, question], work));
  }

  private template(changed: Partial<Release>, mode: Mode): Promise<Finished> {
    return renderRelease(this.helm, this.chart, { ...this.release, ...changed }, mode);
  }

  private plain(mode: Mode): Promise<PlainRender> {
    const render = (): Promise<Finished> => this.template({}, mode);
    return this.once(['plain', mode], async () => {
      const parts = await this.chart.parts();
      return new PlainRender(await render(), render, this.knowledge, parts, this.release.namespace);
    });
  }

  survey(field: Field): Promise<ChartSurvey> {
    return this.remembered(['survey', field.name], async () =>
      survey(await this.chart.parts(), await this.values(), this.workloads, field),
    );
  }

  async open(): Promise<this> {
    this.baseline = await this.remembered(['baseline'], async () => {
      // A mistake in the user's values is bad input with a line of its own, not a failure of helm's.
      loadValues([...this.release.values, ...this.release.overrides]);
      const parts = await this.chart.parts();
      const baseline = await baselineOf((mode) => this.plain(mode), parts);
      for (const each of baseline.workloads)
        if (each.immutable && isNamedAnew(each, parts)) delete each.immutable;
      return baseline;
    });
    for (const each of this.workloads)
      if (each.namespace === null) each.deployedAs = [{ namespace: this.release.namespace }];
    return this;
  }

  /** Of the plain render. */
  get workloads(): RenderedWorkload[] {
    return this.baseline.workloads;
  }

  get findings(): Diagnostic[] {
    return this.baseline.findings;
  }

  /** The chart's defaults and the user's values, merged, without stubs. */
  values(): Promise<Data> {
    return this.once(['values'], async () =>
      effectiveValues(await this.chart.parts(), loadValues(this.release.values)),
    );
  }

  /** Assignments as a values file must hold them: one inside a list becomes the whole list. */
  private async asValues(assignments: readonly Assignment[]): Promise<ValuesText> {
    const values = assignments.some(({ path }) => isInList(path)) ? await this.values() : {};
    const wholes = withWholeLists(assignments, () => values);
    return asValuesText('the generated values', wholes);
  }

  /** With `exact`, fields that differ in each render are told from side effects, which can take one more. */
  async attempt(assignments: readonly Assignment[], exact: boolean): Promise<Trial> {
    if (assignments.length === 0) return { ok: true, workloads: this.workloads, sideEffects: [] };
    return this.remembered(['attempt', assignments, exact], async () => {
      const changed = { ours: await this.asValues(assignments) };
      const { trial, message = '' } = await (exact ? this.known(changed) : this.render(changed, false));
      return trial.ok ? trial : blame(message, assignments, this.baseline.chartName);
    });
  }

  /** The same afresh, for one who needs what helm printed. */
  async renderWith(assignments: readonly Assignment[]): Promise<FreshTrial> {
    return this.render({ ours: await this.asValues(assignments) }, false);
  }

  /** The releases of a chart are mostly alike, and one of them can show for all which pod each marker reaches. */
  markTolerations(markers: readonly Assignment[]): Promise<Trial> {
    const own = (): Promise<Trial> => this.attempt(markers, false);
    return this.remembered(['marked', markers], async () => {
      const shape = shapeOf(this.release, await this.chart.parts(), this.workloads);
      const key = digest([this.chart.digest, this.kindsDigest, shape, JSON.stringify(markers)]);
      return borrowed(await remembered(this.siblings, key, own), this.workloads) ?? own();
    });
  }

  /** The kind and the placement of each pod, with our values and others above them. Null where the chart refuses those. */
  placementWith(ours: readonly Assignment[], above: readonly Assignment[]): Promise<string | null> {
    return this.remembered(['placement', ours, above], async () => {
      const values = await this.values();
      const mine = await this.asValues(ours);
      const wholes = withWholeLists(above, () => mergeValues(values, loadValues([mine])));
      const overrides = [...this.release.overrides, asValuesText('a sample', wholes)];
      const { ok, stdout } = await this.template({ ours: mine, overrides }, 'install');
      const kinds = withRows(this.knowledge.kinds, this.baseline.learned);
      const render = ok && collecting([], () => readRender(stdout, kinds));
      if (!render) return null;
      return digest(workloadsInRender(render).map(({ kind, slots }) => JSON.stringify([kind, slots])));
    });
  }

  /** The pods that a cluster gets only if it has some API, and the APIs that their templates ask for. */
  gatedPods(): Promise<{ apis: string[]; pods: string[] }> {
    return this.remembered(['gated'], async () => {
      const { kinds } = this.knowledge;
      const apis = apisBeforePods([...templatesOf(await this.chart.parts()).values()], kinds);
      const render = apis.length > 0 ? await this.template({ apiVersions: apis }, 'install') : undefined;
      const all =
        (render?.ok && collecting([], () => workloadsInRender(readRender(render.stdout, kinds)))) || [];
      const known = new Set(this.workloads.map(describe));
      const pods = all.length > this.workloads.length ? all.map(describe) : [];
      return { apis, pods: pods.filter((each) => !known.has(each)) };
    });
  }

  private get modes(): Mode[] {
    const { upgrade } = this.baseline;
    return upgrade ? ['install', upgrade.mode] : ['install'];
  }

  private async valuesKeys(): Promise<string[][]> {
    const values = await this.values();
    return (await this.chart.parts()).map(({ prefix }) => Object.keys(dataAt(values, ...prefix)));
  }

  /** Compares a render in each mode with the plain one. */
  private async compare(texts: string[], exact: boolean): Promise<FreshTrial> {
    try {
      const [install, upgrade] = await Promise.all(
        this.modes.map(async (mode, index) => (await this.plain(mode)).compare(texts[index] ?? '', exact)),
      );
      const workloads = [
        ...(install?.workloads ?? []),
        ...(this.baseline.upgrade?.indexes ?? []).map((index) => upgrade?.workloads[index] ?? null),
      ];
      const changes = [...(install?.changes ?? []), ...(upgrade?.changes ?? [])];
      const keys = changes.length > 0 ? await this.valuesKeys() : [];
      const effects = changes.map((change) => classify(change, keys));
      const sideEffects = [...new Map(effects.map((effect) => [effect.place, effect])).values()];
      return { trial: { ok: true, workloads, sideEffects }, texts };
    } catch (problem) {
      if (!(problem instanceof InputError) || problem.diagnostics[0]?.code === 'unwritable') throw problem;
      return failed(problem.message);
    }
  }

  private async renderOnce(changed: Partial<Release>, exact: boolean): Promise<FreshTrial> {
    const results = await Promise.all(this.modes.map((mode) => this.template(changed, mode)));
    const failure = results.find(({ ok }) => !ok);
    if (failure) return failed(messageOf(failure));
    const texts = results.map(({ stdout }) => stdout);
    if (!exact) return this.compare(texts, exact);
    // The very bytes that `generate` proved need no second comparison, and so no plain render.
    const proved = new SealedEntry<Trial>([this.key, 'proved'], texts);
    const trial = proved.read();
    if (trial) return { trial, texts };
    const result = await this.compare(texts, exact);
    if (result.trial.ok && !hasOtherEffects(result.trial)) proved.write(result.trial);
    return result;
  }

  /** Renders afresh, with our values or the user's as they stand, and compares that with the plain render. */
  async render(changed: Partial<Release>, exact: boolean): Promise<FreshTrial> {
    let result = await this.renderOnce(changed, exact);
    // A random field with few values, such as a minute of the hour, can hold still for two renders.
    while (exact && hasOtherEffects(result.trial)) {
      if (!(await this.plain('install')).sampleAgain()) break;
      result = await this.renderOnce(changed, exact);
    }
    return result;
  }

  /** Equal where helm is given the same, however the values are spread over files. */
  private keyOf(changed: Partial<Release>): string {
    const release = { ...this.release, ...changed };
    const values = loadValues(valuesStack(release));
    return digest([sortedJson([release.name, release.namespace, release.flags, values])]);
  }

  /** An exact render, which may be an earlier one. Only `withTexts` keeps what helm printed. */
  private async known(changed: Partial<Release>, withTexts = false): Promise<FreshTrial> {
    const key = this.keyOf(changed);
    if (!withTexts && key === this.keyOf({})) return { trial: await this.attempt([], true), texts: [] };
    return this.remembered(['exact', key, withTexts], async () => {
      const result = await this.render(changed, true);
      return withTexts ? result : { ...result, texts: [] };
    });
  }

  /** An exact render of what is on disk. Deployers that give a release the same values share one. */
  async renderWritten(written: Partial<Release>, withTexts: boolean, isAfresh: boolean): Promise<FreshTrial> {
    const known = !isAfresh && (await this.known(written, withTexts));
    // A failure may be chance, so it is never taken from an earlier run.
    if (known && known.trial.ok && !hasOtherEffects(known.trial)) return known;
    return this.once(['written', written], () => this.render(written, true));
  }
}

/** One probe serves every component and environment that has the same release. */
export async function openProbe(release: Release, context: Context): Promise<ReleaseProbe> {
  const chart = await openChart(release.chart, context, release.values);
  const helm = await helmOf(context);
  const { kinds, crds = [], runTimePods } = context;
  const kindsDigest = context.once(['kinds digest', runTimePods], () =>
    digest([JSON.stringify([rowsOf(kinds), runTimePods]), ...crds.map(({ text }) => text)]),
  );
  // Kustomize sorts the keys of the values that it passes on.
  const loaded = [release.values, release.overrides].map(
    (stack) => collecting([], () => loadValues(stack)) ?? stack,
  );
  const sameIn = digest([sortedJson({ ...release, chart: null, values: loaded, overrides: null })]);
  const siblings = context.lasting(['siblings'], () => new Map<string, Promise<Trial>>());
  const open = (outer: readonly RawDocument[]): Promise<ReleaseProbe> => {
    const known = digest([kindsDigest, ...outer.map(({ text }) => text)]);
    const knowledge = { kinds, crds, runTimePods, outerDocuments: () => outer };
    return context.lasting(['probe', chart.digest, known, sameIn], () =>
      new ReleaseProbe(helm, chart, release, knowledge, known, siblings).open(),
    );
  };
  // The repository is searched only for a chart that needs it.
  const alone = await open([]);
  const hides = alone.workloads.some(({ slots }) => slots.some((slot) => slot.hides));
  const probe = hides ? await open(context.outerDocuments?.() ?? []) : alone;
  context.learn(probe.baseline.learned);
  return probe;
}
