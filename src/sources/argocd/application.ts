import { mapStrings } from '../../charts/placeholders.js';
import {
  setFileFlags,
  unreadValues,
  type Reading,
  type Surroundings,
} from '../../charts/resource/reading.js';
import { loadValues, type ValuesLayer } from '../../charts/values.js';
import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting, InputError } from '../../diagnostics/failure.js';
import { kindOf } from '../../io/read.js';
import { dataAt, isData, listAt, textAt, type Data } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { Found } from '../../repo/objects.js';
import { applicationPath, chartOf, helmSourceOf, inlineOf, type AppSource } from './helm-source.js';
import { Template } from './template.js';
import { ValueFiles } from './value-files.js';

/** As Argo CD hands a parameter to helm: a comma is plain text, unless the value is a `{list}`. */
const escaped = (value: string): string =>
  /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');

function parameterFlags(
  helm: Data,
  { placeholders }: Template,
  environment: Record<string, string>,
): string[] {
  return listAt(helm, 'parameters').map((parameter) => {
    const [name, value = ''] = ['name', 'value'].map((key) =>
      placeholders.fill(textAt(parameter, key) ?? ''),
    );
    const expanded = value.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (all, braced, bare) =>
      all === '$$' ? '$' : (new Map(Object.entries(environment)).get(braced ?? bare) ?? ''),
    );
    return `--set${textAt(parameter, 'forceString') === 'true' ? '-string' : ''}=${name}=${escaped(expanded)}`;
  });
}

function fileFlags(
  found: Found,
  helm: Data,
  files: ValueFiles,
  template: Template,
  { context }: Surroundings,
): string[] {
  return listAt(helm, 'fileParameters').flatMap((parameter) => {
    const [name = '', entry = ''] = ['name', 'path'].map(
      (key) => template.resolve(textAt(parameter, key) ?? '').text,
    );
    const path = files.locate(entry);
    if (path && kindOf(path) === 'file') return setFileFlags(name, { path }, context);
    files.findings.push(
      unreadValues(`the file ${entry} of fileParameters is not in this repository`, found.at),
    );
    return [];
  });
}

/** Mistakes in a string have no line of their own in the file. */
export function inValuesString<T>(found: Found, step: () => T): T {
  const problems: Diagnostic[] = [];
  const result = collecting(problems, step);
  if (problems.length === 0) return result as T;
  throw new InputError(
    problems.map((each) => ({
      ...each,
      message: `in line ${each.at?.line ?? 1} of helm.values of ${describe(found)}: ${each.message}`,
      at: found.at,
    })),
  );
}

function inlineLayer(
  found: Found,
  source: AppSource,
  template: Template,
  findings: Diagnostic[],
): ValuesLayer {
  const { placeholders } = template;
  const inline = inlineOf(source);
  const name = `helm.${inline.key}`;
  if (inline.key === 'values') {
    if (template.hasLogic(inline.text))
      findings.push(
        unreadValues('the lines of helm.values that a template decides on are left out', found.at),
      );
    return inValuesString(found, () =>
      placeholders.fillLayer({ name, text: template.withoutLogic(inline.text) }),
    );
  }
  if (!isData(inline.value)) {
    const message = `helm.valuesObject of ${describe(found)} is not a mapping`;
    throw new InputError(
      error('bad-values', message, 'write "key: value" lines below it, without a "|"', found.at),
    );
  }
  const filled = mapStrings(inline.value, (text) => placeholders.fill(text)) as Data;
  placeholders.noteValues(inline.value, filled);
  return { name, text: JSON.stringify(filled) };
}

export function readApplication(found: Found, surroundings: Surroundings): Reading {
  const template = new Template(found, surroundings.vars);
  const { placeholders } = template;
  const chosen = helmSourceOf(found, surroundings);
  const { source } = chosen;
  const helm = dataAt(source, 'helm');
  const application = dataAt(found.object, ...applicationPath(found));
  const fill = (typed: string | undefined): string | undefined => typed && placeholders.fill(typed);
  const appName = textAt(application, 'metadata', 'name') ?? found.name ?? '';
  const destination = textAt(application, 'spec', 'destination', 'namespace');
  const namespace = fill(textAt(helm, 'namespace') ?? destination);

  const chartProblems: Diagnostic[] = [];
  const chart = collecting(chartProblems, () => chartOf(found, source, template, surroundings));
  if (['chart', 'path'].some((key) => template.varies(textAt(source, key) ?? ''))) {
    const message = `the Applications of ${describe(found)} have different charts, and one template cannot hold the values of each`;
    const fix = 'give each chart a component with a "helm" source, and an "output" that valueFiles reads';
    if (!surroundings.helm.chart) throw new InputError(error('many-releases', message, fix, found.at));
  }
  const files = new ValueFiles(found, source, template, surroundings);
  const name = placeholders.fillName(textAt(helm, 'releaseName') ?? appName);
  const environment = {
    ARGOCD_APP_NAME: template.resolve(appName).text,
    ARGOCD_APP_NAMESPACE: namespace ?? '',
    ...surroundings.vars,
  };
  const findings: Diagnostic[] = [];
  return {
    described: {
      chart,
      name: name.slice(0, 53).replace(/[-.]+$/, ''),
      namespace,
      kubeVersion: fill(textAt(helm, 'kubeVersion')),
      apiVersions: listAt(helm, 'apiVersions').map(String),
      flags: [
        ...parameterFlags(helm, template, environment),
        ...fileFlags(found, helm, files, template, surroundings),
        ...(helm.skipSchemaValidation === true ? ['--skip-schema-validation'] : []),
        // Argo CD never runs them.
        '--skip-tests',
      ],
    },
    noChart: chartProblems[0],
    async values(used) {
      const referenced = await files.read(used);
      for (const values of referenced.map((layer) => loadValues([layer])))
        placeholders.noteValues(values, values);
      const inline = [inlineLayer(found, chosen, template, findings)];
      findings.push(...files.findings, ...template.findings());
      return { referenced, inline };
    },
    patches: [],
    placeholders,
    findings,
  };
}
