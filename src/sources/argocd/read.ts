import { releaseSource } from '../../charts/read-source.js';
import type { Controller, Reading, Surroundings } from '../../charts/resource/controller.js';
import { resourceSource } from '../../charts/resource/source.js';
import { badInput, collecting } from '../../diagnostics/failure.js';
import { shellLine } from '../../diagnostics/format.js';
import { showPath, wayFrom } from '../../io/paths.js';
import { remembered } from '../../kube/memo.js';
import { type Data, dataAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { ReadSource } from '../../place/delivery.js';
import { ofKind } from '../../repo/built.js';
import { injectWords, type Job, valuesFileOf } from '../../repo/job.js';
import type { Resource } from '../../repo/objects.js';
import { byHand, intoObject, type Wiring } from '../../repo/wiring.js';
import { templatesOf, withoutRepeats } from './applications.js';
import { helmSourceOf } from './chart.js';
import { withOverrides } from './folder.js';
import { GROUP, KINDS } from './index.js';
import { inlineOf, readRelease } from './release.js';
import type { AppSource } from './source.js';
import type { Template } from './template.js';
import { ValueFiles } from './value-files.js';

const haveOneChart = (sources: readonly { template: Template; typed: Data }[]): boolean =>
  withoutRepeats(sources, ({ template, typed }) => template.known([typed.chart, typed.path])).length === 1;

/** What helm sees of an Application. Its name also chooses files, and fills variables. */
function inputOf(source: AppSource): unknown {
  const { template, typed } = source;
  const { helm = {} } = withOverrides(source, source.folder).fields;
  const name = textAt(typed, 'helm', 'releaseName') ?? template.typedName;
  return [
    template.known([
      typed,
      helm,
      name,
      source.siblings.flatMap((each) => (each.typed.ref ? each.typed : [])),
    ]),
    template.namespace,
    source.withBuildVariables(JSON.stringify(helm)),
  ];
}

/** Applications that differ in nothing that helm sees are one release. */
function readAll(resource: Resource, surroundings: Surroundings): Reading[] {
  const templates = templatesOf(resource, surroundings.repository);
  const charted = templates.flatMap((each) => collecting([], () => helmSourceOf(each, surroundings)) ?? []);
  // Where none has a chart, the first says why.
  const all = charted.length > 0 ? charted : [helmSourceOf(templates[0], surroundings)];
  if (!haveOneChart(all) && !surroundings.job.target.helm.chart) {
    const message = `the Applications of ${describe(resource)} have different charts, and one template cannot hold the values of each`;
    const fix = 'give each chart a component with a "helm" source, and an "output" that valueFiles reads';
    throw badInput('wrong-source', message, fix, resource.at);
  }
  return withoutRepeats(all, inputOf).map((source) => ({
    ...readRelease(source),
    ...(all.length > 1 && { label: `Application ${source.template.name}` }),
  }));
}

function valuesWiring(resource: Resource, surroundings: Surroundings): Wiring {
  const { job, repository } = surroundings;
  const templates = templatesOf(resource, repository);
  const source = helmSourceOf(templates[0], surroundings);
  const { root, folder, referable } = new ValueFiles(source, dataAt(source.typed, 'helm'));
  const [reference = 'values'] = referable.keys();
  const file = valuesFileOf(job.folder);
  const from = folder ? source : referable.get(reference);
  const step = `list ${showPath(file)} last under valueFiles`;
  if (from?.pin) return byHand(job, step, `the revision ${from.pin} does not have that file`);
  const entry = folder ? wayFrom(folder, file) : `$${reference}/${wayFrom(root, file)}`;
  const wiring = intoObject(job, resource, { path: [...source.path, 'helm', 'valueFiles'], entry });
  if (!from)
    return {
      ...wiring,
      byHand: `under "sources" add one with "ref: values" for the repository at ${showPath(root)}`,
      obstacle:
        'the chart is in another repository, so valueFiles needs a source with a "ref" to name a file in this one',
    };
  if (haveOneChart(templates.map((template) => ({ template, typed: source.typed })))) return wiring;
  const obstacle = `the Applications of ${describe(resource)} have different charts, and an entry in their template would give this values file to all of them`;
  return { ...wiring, obstacle };
}

const firstCharts = new WeakMap<Data, Template>();

export const REPO_SERVER: Controller = {
  noun: 'Application or ApplicationSet',
  isFinal: true,
  releasesIn: (build) => KINDS.flatMap((kind) => ofKind(build, kind, GROUP)),
  read: readAll,
  inline(resource, surroundings) {
    // Every Application of a set has its values in the same place.
    const template = remembered(firstCharts, resource.object, () => {
      const all = templatesOf(resource, surroundings.repository);
      return all.find((each) => collecting([], () => helmSourceOf(each, surroundings))) ?? all[0];
    });
    return inlineOf(helmSourceOf(template, surroundings));
  },
  advice: (_resource, _workload, job) =>
    [
      'Argo CD has no post-renderer. Deploy the chart from a kustomization with "helmCharts:", as a "kustomize" source,',
      `or from a config management plugin that pipes helm through: ${shellLine(['tolerate', ...injectWords(job)])}`,
      "tolerate's repository has such a plugin, in examples/argocd-plugin.",
      'To accept it as it is, give it a workload rule with "skip: true"',
    ].join('\n'),
  valuesWiring,
};

export const read = async (job: Job): Promise<ReadSource> =>
  releaseSource(job, await resourceSource(job, REPO_SERVER));
