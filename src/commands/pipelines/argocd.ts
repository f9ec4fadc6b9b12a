import { shellLine } from '../../diagnostics/format.js';
import { showPath, wayFrom } from '../../io/paths.js';
import { describe } from '../../kube/workload.js';
import { readApplication } from '../../sources/argocd/application.js';
import { helmSourceOf, isApplication } from '../../sources/argocd/helm-source.js';
import { Template } from '../../sources/argocd/template.js';
import { ValueFiles } from '../../sources/argocd/value-files.js';
import { chooseRelease } from '../../sources/gitops/choice.js';
import type { Found } from '../../sources/gitops/objects.js';
import type { Surroundings } from '../../sources/gitops/reading.js';
import type { DescribedRelease } from '../../spec/model.js';
import { printFlow } from '../../yaml/print.js';
import { ApplicationValues } from './argocd-values.js';
import { planDescribed } from './gitops/pipeline.js';
import { injectWords } from './helm-commands.js';
import type { Pipeline } from './pipeline.js';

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
