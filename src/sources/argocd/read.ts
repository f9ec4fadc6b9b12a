import { shellLine } from '../../diagnostics/format.js';
import { showPath, wayFrom } from '../../io/paths.js';
import { describe } from '../../kube/workload.js';
import { readApplication } from './application.js';
import { helmSourceOf, isApplication } from './helm-source.js';
import { Template } from './template.js';
import { ValueFiles } from './value-files.js';
import { chooseRelease } from '../../charts/resource/choice.js';
import type { Found } from '../../repo/objects.js';
import type { Surroundings } from '../../charts/resource/reading.js';
import type { DescribedRelease } from '../../spec/model.js';
import { printFlow } from '../../yaml/print.js';
import { ApplicationValues } from './inline-values.js';
import { planDescribed } from '../../charts/resource/pipeline.js';
import { injectWords } from '../helm/commands.js';
import type { Pipeline } from '../../repo/job.js';

function valuesWiring(found: Found, file: string, surroundings: Surroundings): string {
  const { source } = helmSourceOf(found, surroundings);
  const { root, folder, references } = new ValueFiles(
    found,
    source,
    new Template(found, surroundings.vars),
    surroundings,
  );
  const [reference = 'values'] = references;
  const entry = folder ? wayFrom(folder, file) : `$${reference}/${wayFrom(root, file)}`;
  const line = `add last to helm.valueFiles of ${describe(found)}: ${printFlow(entry)}`;
  if (folder || references.length > 0) return line;
  return `${line}, and under "sources" one with "ref: values" for the repository at ${showPath(root)}`;
}

export const pipeline: Pipeline = (job) =>
  planDescribed(job, {
    choose: ({ objects }) =>
      chooseRelease(
        objects.filter(isApplication),
        job.target.source as DescribedRelease,
        'Application or ApplicationSet',
      ),
    read: readApplication,
    valuesOf: (found, surroundings) => new ApplicationValues(found, surroundings),
    isPostRendered: () => false,
    isWorthPatching: () => false,
    advice: () =>
      [
        'Argo CD has no post-renderer. Deploy the chart from a kustomization with "helmCharts:", as a "kustomize" source,',
        `or from a config management plugin that pipes helm through: ${shellLine(['tolerate', ...injectWords(job)])}`,
        'To accept it as it is, give it a workload rule with "skip: true"',
      ].join('\n'),
    valuesWiring,
  });
