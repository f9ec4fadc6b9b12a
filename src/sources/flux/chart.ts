import { join, posix } from 'node:path';
import type { Placeholders } from '../../charts/placeholders.js';
import type { ChartReference } from '../../charts/release.js';
import type { Surroundings } from '../../charts/resource/controller.js';
import { lookUpReference } from '../../charts/resource/references.js';
import { fileOfChart } from '../../charts/unread-values.js';
import { loadValues, type ValuesText } from '../../charts/values.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput, collecting, type InputError } from '../../diagnostics/failure.js';
import { formatPosition, listed } from '../../diagnostics/format.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { type Data, dataAt, getAt, isData, listAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { ofKind } from '../../repo/built.js';
import { unread, unreadOf } from '../../repo/field-table.js';
import { fullName, type Resource } from '../../repo/objects.js';
import { checkoutAt, pinnedAt } from '../../repo/revisions.js';
import { artifactOf } from './artifact.js';
import { HELM_CHART_FIELDS, OCI_REPOSITORY_FIELDS } from './fields.js';
import { copiesInto, type Copy, unreadCopy, unreadOfGenerator } from './generated-artifact.js';
import { VARIABLE } from './substitution.js';

const OVERRIDE = 'set helm.chart to a local copy of the chart';

const addressOf = ({ object }: Resource): string =>
  JSON.stringify(['url', 'ref', 'chart', 'version'].map((key) => getAt(object, ['spec', key])));

/** The spec of a HelmChart, be it a template in the release or an object, and what holds it. */
type HelmChart = { spec: Data; owner: Resource };

/** Follows a HelmRelease's `chart` or `chartRef`. Each step throws an InputError where it cannot be taken. */
export class FluxChart {
  constructor(
    private readonly release: Resource,
    private readonly surroundings: Surroundings,
    private readonly placeholders: Placeholders,
    private readonly findings: Diagnostic[],
  ) {}

  private fail(message: string, fix: string): InputError {
    const { release } = this;
    return badInput('unresolved-reference', `${describe(release)} ${message}`, fix, release.at);
  }

  private text(value: unknown, ...path: string[]): string | undefined {
    const typed = textAt(value, ...path);
    const text = typed && this.placeholders.fill(typed);
    if (!text?.match(VARIABLE)) return text;
    throw this.fail(`finds its chart by ${text}`, `give the variable under "vars", or ${OVERRIDE}`);
  }

  private follow(reference: unknown, from: Resource): Resource {
    const [kind = '', name = ''] = ['kind', 'name'].map((key) => this.text(reference, key));
    const namespace = this.text(reference, 'namespace') ?? from.namespace;
    const wanted = `${kind} ${fullName({ namespace, name })}`;
    const found = lookUpReference({ kind, name, namespace }, this.surroundings);
    if (found[0] && new Set(found.map(addressOf)).size === 1) return found[0];
    if (found.length > 0) {
      const where = listed(found.flatMap(({ at }) => (at ? formatPosition(at) : [])));
      const fix = `point "flux" at the kustomization that deploys both, or ${OVERRIDE}`;
      throw this.fail(`refers to ${wanted}, which is defined in several ways: ${where}`, fix);
    }
    const { build, repository } = this.surroundings;
    const names = [...ofKind(build, kind), ...repository.ofKind(kind)].map(fullName);
    const fix = names.length > 0 ? `${chooseFrom(name, [...new Set(names)])}. Or` : 'add it, or';
    throw this.fail(`refers to ${wanted}, which is not in this repository`, `${fix} ${OVERRIDE}`);
  }

  private helmChartAt(reference: Data, from: Resource): HelmChart {
    const owner = this.follow(reference, from);
    return { spec: dataAt(owner.object, 'spec'), owner };
  }

  private helmChart(): HelmChart | undefined {
    const { release } = this;
    const { chart, chartRef } = dataAt(release.object, 'spec');
    if (!isData(chartRef)) return { spec: dataAt(chart, 'spec'), owner: release };
    return chartRef.kind === 'HelmChart' ? this.helmChartAt(chartRef, release) : undefined;
  }

  /** The copies of an ArtifactGenerator that make the chart: the chart itself, and those onto its values.yaml. */
  private copies(): { main?: Copy; values: Copy[]; others: Copy[] } {
    const { repository } = this.surroundings;
    const [main, ...rest] = copiesInto(dataAt(this.release.object, 'spec', 'chartRef'), repository);
    const values = rest.filter(({ to, source, generator, strategy }) => {
      if (!/^\/(?:[^/]+\/)?values\.yaml\/$/.test(to) || strategy === 'Extract') return false;
      const { whose, pin } = artifactOf(source, generator, repository);
      return source.kind === 'GitRepository' && whose === 'ours' && !pin;
    });
    return { main, values, others: rest.filter((each) => !values.includes(each)) };
  }

  resolve(): ChartReference {
    const helmChart = this.helmChart();
    if (helmChart) return this.ofHelmChart(helmChart);
    const { main, others } = this.copies();
    const reference = main?.source ?? dataAt(this.release.object, 'spec', 'chartRef');
    const user = main?.generator ?? this.release;
    if (main) this.findings.push(...others.map(unreadCopy), ...unreadOfGenerator(main));
    if (main && reference.kind === 'GitRepository') return this.inSource(reference, `.${main.from}`, user);
    if (reference.kind === 'HelmChart') return this.ofHelmChart(this.helmChartAt(reference, user));
    if (reference.kind === 'OCIRepository') return this.ofImage(this.follow(reference, user));
    const problem = `takes its chart from an artifact of the kind ${reference.kind}, which only the cluster can read`;
    throw this.fail(problem, OVERRIDE);
  }

  private ofImage(source: Resource): ChartReference {
    const { object, at } = source;
    this.findings.push(...unreadOf(source, object.spec, OCI_REPOSITORY_FIELDS));
    const [digest, range, filter, tag] = ['digest', 'semver', 'semverFilter', 'tag'].map((key) =>
      this.text(object, 'spec', 'ref', key),
    );
    const url = this.text(object, 'spec', 'url') ?? '';
    const mediaType = this.text(object, 'spec', 'layerSelector', 'mediaType');
    const shared = { plainHttp: getAt(object, ['spec', 'insecure']) === true, at };
    // A digest comes first, then a range, then a tag. Beside a digest, a tag still tells the version.
    if (range && !digest)
      return { name: url, version: range, selection: { bySemver: true, filter, mediaType }, ...shared };
    const name = digest ? `${url}${tag ? `:${tag}` : ''}@${digest}` : `${url}:${tag || 'latest'}`;
    return { name, selection: { mediaType }, ...shared };
  }

  private ofHelmChart({ spec, owner }: HelmChart): ChartReference {
    this.findings.push(...unreadOf(owner, spec, HELM_CHART_FIELDS));
    const name = this.text(spec, 'chart');
    if (!name) throw this.fail('has neither spec.chart nor spec.chartRef', `add one, or ${OVERRIDE}`);
    if (textAt(spec, 'sourceRef', 'kind') !== 'HelmRepository')
      return this.inSource(spec.sourceRef, name, owner);
    const { object } = this.follow(spec.sourceRef, owner);
    const [repo, version] = [this.text(object, 'spec', 'url'), this.text(spec, 'version')];
    return { name, repo, version, plainHttp: getAt(object, ['spec', 'insecure']) === true, at: owner.at };
  }

  private inSource(reference: unknown, name: string, owner: Resource): ChartReference {
    const { repository, job } = this.surroundings;
    const { whose, source, pin, checkout: mirror } = artifactOf(reference, owner, repository);
    const checkout = pin ? checkoutAt(pin, repository) : mirror;
    if (pin && !checkout) this.findings.push(pinnedAt(this.release, pin));
    if (checkout) return { path: join(checkout.folder, name), checkout, at: owner.at };
    if (source && whose === 'theirs') {
      const fix = `name a checkout of it under "mirrors", or ${OVERRIDE}`;
      throw this.fail(`takes its chart from ${describe(source)}, which is another repository`, fix);
    }
    if (source && whose === 'unsure' && !job.target.helm.chart) {
      const cause = `whether ${describe(source)} is this repository. If it is another, the chart at ${name} here is not the one that is deployed`;
      this.findings.push(unread(cause, OVERRIDE, owner.at));
    }
    const root = repository.rootFor(name.endsWith('.tgz') ? name : join(name, 'Chart.yaml'));
    if (root) return { path: join(root, name), at: owner.at };
    throw this.fail(`takes its chart from the path ${name}, which is not in this repository`, OVERRIDE);
  }

  /** What `valuesFiles` put in place of the chart's values.yaml, if there are any. */
  async defaults(chart: ChartReference): Promise<string | undefined> {
    // A HelmChart that cannot be found is no obstacle once the spec names the chart.
    const { spec = {} } = collecting([], () => this.helmChart()) ?? {};
    const { repository, tree } = this.surroundings;
    const { context } = tree;
    const pathOf = (name: string, top = repository.rootFor(name)): string =>
      join(top ?? repository.root, name);
    const names = [textAt(spec, 'valuesFile') ?? [], listAt(spec, 'valuesFiles')].flat().map(String);
    const inSource = textAt(spec, 'sourceRef', 'kind') !== 'HelmRepository';
    const stack: ValuesText[] = [];
    for (const { from, strategy } of this.copies().values) {
      const name = from.slice(1, -1);
      if (strategy !== 'Merge') stack.length = 0;
      else if (stack.length === 0)
        stack.push({ name: 'values.yaml', text: (await fileOfChart(chart, 'values.yaml', context)) ?? '' });
      stack.push({ name, text: context.files.read({ path: pathOf(name) }) });
    }
    for (const name of names.map((each) => this.placeholders.fill(each))) {
      const path = pathOf(name, chart.checkout?.folder);
      const inChart = inSource ? posix.relative(textAt(spec, 'chart') ?? '', name) : name;
      const text =
        inSource && context.files.kindOf(path)
          ? context.files.read({ path })
          : await fileOfChart(chart, inChart, context);
      const problem = `lists ${name} in valuesFiles, and there is no such file`;
      if (text !== undefined) stack.push({ name, text });
      else if (spec.ignoreMissingValuesFiles !== true)
        throw this.fail(problem, 'check the path and the chart');
    }
    return stack.length > 0 ? JSON.stringify(loadValues(stack)) : undefined;
  }
}
