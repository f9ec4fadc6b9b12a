import { createHash } from 'node:crypto';
import { Placeholders } from '../../charts/placeholders.js';
import type { Reading, Surroundings } from '../../charts/resource/controller.js';
import { notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput, collecting } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { dataAt, isData, textAt, type Data } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { Resource } from '../../repo/objects.js';
import { FluxChart } from './chart.js';
import { postRenderersOf } from './post-renderers.js';
import { agreed, kustomizationsAbove } from './references.js';
import { fillObject, substitute, VARIABLE } from './substitution.js';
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
    throw badInput('bad-values', message, 'write "key: value" lines below it', at);
  }
  // Finding them takes a look through the whole repository, which most releases can do without.
  let known: Resource[] | undefined;
  const deployers = (): Resource[] => (known ??= kustomizationsAbove(written, surroundings));
  const variables = new Map(Object.entries(surroundings.job.run.spec.vars));
  const valueOf = (name: string): string | undefined =>
    variables.get(name) ?? agreed(deployers(), 'spec', 'postBuild', 'substitute', name);
  const isDisabled = ['labels', 'annotations'].some(
    (key) => textAt(object, 'metadata', key, 'kustomize.toolkit.fluxcd.io/substitute') === 'disabled',
  );
  const unknown = new Set<string>();
  const placeholders = new Placeholders(VARIABLE, (each) =>
    isDisabled ? each : substitute(each, valueOf, unknown),
  );

  const namespace = written.namespace ?? agreed(deployers(), 'spec', 'targetNamespace');
  const found = { ...written, namespace: namespace === undefined ? null : placeholders.fill(namespace) };
  const target = textAt(spec, 'targetNamespace');
  const fluxChart = new FluxChart(found, surroundings, placeholders);
  const [findings, chartProblems]: [Diagnostic[], Diagnostic[]] = [[], []];
  const chart = collecting(chartProblems, () => fluxChart.resolve());
  const { stack, flags } = readValuesFrom(found, surroundings, placeholders, findings);
  const skipsSchema = dataAt(spec, 'install').disableSchemaValidation === true;

  return {
    chart,
    name: releaseName(found, placeholders, surroundings),
    namespace: (target ? placeholders.fill(target) : found.namespace) ?? undefined,
    flags: [...flags, ...(skipsSchema ? ['--skip-schema-validation'] : [])],
    noChart: chartProblems[0],
    async stack(used) {
      const files = [
        ...(used ? await fluxChart.valuesFiles(used) : []),
        ...stack.map((given) => placeholders.fillValues(given)),
      ];
      const values = fillObject(dataAt(spec, 'values'), placeholders) as Data;
      placeholders.noteValues(dataAt(spec, 'values'), values);
      if (unknown.size > 0) {
        const message = `rendered with placeholders left as they are: ${listed([...unknown].map((name) => `\${${name}}`))}`;
        findings.push(
          notice('unknown-variable', message, 'if they bear on the pods, give them under "vars"', at),
        );
      }
      return { listed: files, inline: [{ name: 'spec.values', text: JSON.stringify(values) }] };
    },
    postRenderers: postRenderersOf(fillObject({ postRenderers: spec.postRenderers }, placeholders) as Data),
    placeholders,
    findings,
  };
}
