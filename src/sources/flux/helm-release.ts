import { createHash } from 'node:crypto';
import type { Placeholders } from '../../charts/placeholders.js';
import type { Reading, Surroundings } from '../../charts/resource/controller.js';
import { asDoubt, type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { badInput, collecting } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { dataAt, isData, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { unreadOf } from '../../repo/field-table.js';
import type { Resource } from '../../repo/objects.js';
import { FluxChart } from './chart.js';
import { HELM_RELEASE_FIELDS } from './fields.js';
import { isDisabledHook, postRenderersOf } from './post-renderers.js';
import { fillObject, placeholdersOf, VARIABLE } from './substitution.js';
import { readValuesFrom } from './values-from.js';

/** Helm takes 53 characters, and helm-controller shortens a longer name like this. */
const shortened = (name: string): string =>
  name.length <= 53
    ? name
    : `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;

function releaseName(found: Resource, placeholders: Placeholders, { job }: Surroundings): string {
  const [given, target] = ['releaseName', 'targetNamespace'].map((key) => textAt(found.object, 'spec', key));
  const name = placeholders.fillName(given ?? `${target ? `${target}-` : ''}${found.name}`);
  if (job.target.helm.release !== undefined || !name.match(VARIABLE)) return shortened(name);
  const fix = 'give the variable under "vars", or set helm.release';
  throw badInput('unknown-variable', `the release is named ${name}`, fix, found.at);
}

export function readHelmRelease(written: Resource, surroundings: Surroundings): Reading {
  const { object, at } = written;
  const spec = dataAt(object, 'spec');
  if (!isData(spec.values ?? {})) {
    const message = `spec.values of ${describe(written)} is not a mapping`;
    throw badInput('wrong-type', message, 'write "key: value" lines below it', at);
  }
  const unknown = new Set<string>();
  const placeholders = placeholdersOf(object, surroundings.variables, surroundings.job.run.vars, unknown);
  const found = { ...written, namespace: written.namespace && placeholders.fill(written.namespace) };
  const target = textAt(spec, 'targetNamespace');

  const findings = unreadOf(written, spec, HELM_RELEASE_FIELDS);
  const chartProblems: Diagnostic[] = [];
  const fluxChart = new FluxChart(found, surroundings, placeholders, findings);
  const chart = collecting(chartProblems, () => fluxChart.resolve());
  const { stack, flags, unknowns } = readValuesFrom(found, surroundings, placeholders, findings);
  const skipsSchema = dataAt(spec, 'install').disableSchemaValidation === true;

  function noteUnknownVariables(defaults: string | undefined): void {
    const message = `rendered without the values of these variables: ${listed([...unknown].map((name) => `\${${name}}`))}`;
    const fix = 'they may affect the pods, so give them under "vars"';
    const finding = asDoubt(warning('unknown-variable', message, fix, at));
    const isUnknown = (text: string): boolean =>
      text.match(/\w+/g)?.some((word) => unknown.has(word)) ?? false;
    const rest = [{ ...spec, values: null }, object.metadata, flags, defaults];
    const values = placeholders.unknownValues(isUnknown, rest);
    findings.push(finding);
    if (values) unknowns.push({ finding, values });
  }

  return {
    chart,
    name: releaseName(found, placeholders, surroundings),
    namespace: (target ? placeholders.fill(target) : found.namespace) ?? undefined,
    flags: [...flags, ...(skipsSchema ? ['--skip-schema-validation'] : [])],
    noChart: chartProblems[0],
    async stack(used) {
      const defaults = used && (await fluxChart.defaults(used));
      const files = stack.map(({ filled, ...given }) => placeholders.fillValues(given, filled));
      const values = fillObject(dataAt(spec, 'values'), placeholders);
      placeholders.noteValues(dataAt(spec, 'values'), values);
      if (unknown.size > 0) noteUnknownVariables(defaults);
      return {
        listed: files,
        inline: [{ name: 'spec.values', text: JSON.stringify(values) }],
        ...(defaults !== undefined && { revision: { defaults } }),
      };
    },
    postRenderers: postRenderersOf(fillObject({ postRenderers: spec.postRenderers }, placeholders)),
    neverRuns: (workload) => isDisabledHook(workload, spec),
    placeholders,
    findings,
    unknowns,
  };
}
