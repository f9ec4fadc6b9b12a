import type { Controller } from '../../charts/resource/controller.js';
import { resourceSource } from '../../charts/resource/source.js';
import type { ReleaseSource } from '../../charts/source.js';
import { shellLine } from '../../diagnostics/format.js';
import { showPath, wayFrom } from '../../io/paths.js';
import { describe } from '../../kube/workload.js';
import { ofKind } from '../../repo/build.js';
import { valuesFileOf, type Job } from '../../repo/job.js';
import { injectWords } from '../../repo/wiring.js';
import { printFlow } from '../../yaml/print.js';
import { readApplication } from './application.js';
import { helmSourceOf, inlineOf } from './helm-source.js';
import { Template } from './template.js';
import { ValueFiles } from './value-files.js';

const REPO_SERVER: Controller = {
  noun: 'Application or ApplicationSet',
  releasesIn: (build) =>
    ['Application', 'ApplicationSet'].flatMap((kind) => ofKind(build, kind, 'argoproj.io')),
  read: (resource, surroundings) => [readApplication(resource, surroundings)],
  inline: (resource, surroundings) =>
    inlineOf(helmSourceOf(resource, surroundings), new Template(resource, surroundings.job.run.spec.vars)),
  advice: (_resource, _workload, job) =>
    [
      'Argo CD has no post-renderer. Deploy the chart from a kustomization with "helmCharts:", as a "kustomize" source,',
      `or from a config management plugin that pipes helm through: ${shellLine(['tolerate', ...injectWords(job)])}`,
      'To accept it as it is, give it a workload rule with "skip: true"',
    ].join('\n'),
  valuesWiring(resource, surroundings) {
    const { job } = surroundings;
    const { source } = helmSourceOf(resource, surroundings);
    const { root, folder, references } = new ValueFiles(
      resource,
      source,
      new Template(resource, job.run.spec.vars),
      surroundings,
    );
    const [reference = 'values'] = references;
    const entry = folder
      ? wayFrom(folder, valuesFileOf(job))
      : `$${reference}/${wayFrom(root, valuesFileOf(job))}`;
    const line = `add last to helm.valueFiles of ${describe(resource)}: ${printFlow(entry)}`;
    if (folder || references.length > 0) return line;
    return `${line}, and under "sources" one with "ref: values" for the repository at ${showPath(root)}`;
  },
};

export const read = (job: Job): Promise<ReleaseSource> => resourceSource(job, REPO_SERVER);
