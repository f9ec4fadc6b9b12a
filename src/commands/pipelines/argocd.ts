import { error } from '../../diagnostics/diagnostic.js';
import { InputError } from '../../diagnostics/failure.js';
import { shellLine } from '../../diagnostics/format.js';
import { valuesEdits } from '../../emit/values-edits.js';
import { showPath, wayFrom } from '../../io/paths.js';
import type { Data } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import { inValuesString, readApplication } from '../../sources/argocd/application.js';
import { helmSourceOf, inlineOf, isApplication } from '../../sources/argocd/helm-source.js';
import { Template } from '../../sources/argocd/template.js';
import { ValueFiles } from '../../sources/argocd/value-files.js';
import { chooseRelease } from '../../sources/gitops/choice.js';
import { dataAt, type Found } from '../../sources/gitops/objects.js';
import { masked } from '../../sources/gitops/placeholders.js';
import type { Surroundings } from '../../sources/gitops/reading.js';
import type { DescribedRelease } from '../../spec/model.js';
import { editDocument, type Edit } from '../../yaml/edit/index.js';
import { printFlow } from '../../yaml/print.js';
import { planDescribed } from './gitops/pipeline.js';
import { injectWords } from './helm-commands.js';
import type { Pipeline } from './pipeline.js';

function inlineValues(found: Found, surroundings: Surroundings): Data {
  const inline = inlineOf(helmSourceOf(found, surroundings));
  if (inline.key === 'valuesObject') return dataAt(inline.value);
  const template = new Template(found, surroundings.vars);
  const text = template.withoutLogic(inline.text);
  return inValuesString(found, () => template.placeholders.read({ name: 'helm.values', text }));
}

/** Changes what it must inside a `values` string, and keeps the rest as typed. */
function editedString(found: Found, text: string, edits: Edit[], { vars }: Surroundings): string {
  const template = new Template(found, vars);
  if (template.hasLogic(text)) {
    const message = `helm.values of ${describe(found)} has template logic, so it cannot be edited safely`;
    throw new InputError(error('templated-values', message, 'use "emit: values"', found.at));
  }
  const mask = masked(text, template.placeholders.pattern);
  return mask.unmask(
    inValuesString(found, () => editDocument({ text: mask.text, file: 'helm.values', line: 1 }, edits)),
  );
}

function editsOfSource(found: Found, assignments: readonly Assignment[], surroundings: Surroundings): Edit[] {
  const source = helmSourceOf(found, surroundings);
  const inline = inlineOf(source);
  const path = [...source.path, 'helm', inline.key];
  const present = inlineValues(found, surroundings);
  if (inline.key === 'valuesObject') return valuesEdits(assignments, present, path);
  const edits = valuesEdits(assignments, present);
  return edits.length > 0 ? [{ path, value: editedString(found, inline.text, edits, surroundings) }] : [];
}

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
    inlineValues,
    valuesEdits: editsOfSource,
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
