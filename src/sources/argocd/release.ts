import type { Inline, Reading } from '../../charts/resource/controller.js';
import { inString } from '../../charts/resource/inline.js';
import { unreadValues } from '../../charts/unread-values.js';
import { loadValues, type Unknowns, type ValuesText, withoutNulls } from '../../charts/values.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput, collecting } from '../../diagnostics/failure.js';
import { type Data, dataAt, isData, listAt, mapStrings, type Path, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { unread } from '../../repo/field-table.js';
import { chartOf } from './chart.js';
import { unreadOfApplication } from './fields.js';
import { doubtOfTool, withOverrides } from './folder.js';
import type { AppSource } from './source.js';
import { ValueFiles } from './value-files.js';
import { frozenApplications, withheldFrom } from './withheld.js';
import { replacesObjects, specOf } from './written.js';

/** As Argo CD hands a parameter to helm: a comma is plain text, unless the value is a `{list}`. */
function parameterFlag(parameter: unknown, source: AppSource): string {
  const field = (key: string): string => source.template.placeholders.fill(textAt(parameter, key) ?? '');
  const value = source.withBuildVariables(field('value'));
  const escaped = /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
  return `--set${textAt(parameter, 'forceString') === 'true' ? '-string' : ''}=${field('name')}=${escaped}`;
}

/** `valuesObject` discards `values`, so only the one in use is ever read or edited. */
export function inlineOf({ typed, path, template }: AppSource): Inline {
  const { valuesObject = null, values: text } = dataAt(typed, 'helm');
  const at = (key: string): Path => [...path, 'helm', key];
  if (valuesObject === null && typeof text === 'string')
    return {
      path: at('values'),
      text,
      placeholders: template.placeholders.pattern,
      hasLogic: template.hasLogic(text),
    };
  // Client-side apply drops a null from the object.
  const entry = (key: Path): Data => ({
    name: key.map((step) => String(step).replace(/[.,=[\\]/g, '\\$&')).join('.'),
    value: 'null',
  });
  return { path: at('valuesObject'), unsets: { path: at('parameters'), entry } };
}

function inlineValues({ typed, template }: AppSource, inline: Inline, findings: Diagnostic[]): ValuesText {
  const { found, placeholders } = template;
  const name = inline.path.slice(-2).join('.');
  const { text } = inline;
  if (text !== undefined) {
    if (inline.hasLogic && !template.resolve(text).isKnown)
      findings.push(
        unreadValues('the lines of helm.values that depend on a template are left out', found.at),
      );
    return inString(found, inline, () =>
      placeholders.fillValues({ name, text: template.withoutLogic(text), isLenient: !found.origin }),
    );
  }
  const value = dataAt(typed, 'helm').valuesObject ?? {};
  if (!isData(value)) {
    const message = `helm.valuesObject of ${describe(found)} is not a mapping`;
    throw badInput('wrong-type', message, 'write "key: value" lines below it, without a "|"', found.at);
  }
  const filled = mapStrings(value, (each) => placeholders.fill(each)) as Data;
  placeholders.noteValues(value, filled);
  // Client-side apply, which is the default of kubectl and of Argo CD, drops a null.
  return { name, text: JSON.stringify(withoutNulls(filled)) };
}

/** The release of one Application. */
export function readRelease(source: AppSource): Reading {
  const { template, folder } = source;
  const { found, placeholders } = template;
  const { fields, overrides } = withOverrides(source, folder);
  const helm = dataAt(fields, 'helm');
  const inline = inlineOf(source);
  const findings = [
    ...unreadOfApplication(found, fields),
    ...frozenApplications(found),
    ...(folder ? doubtOfTool(source, folder) : []),
  ];
  const unknowns: Unknowns[] = [];
  const chartProblems: Diagnostic[] = [];
  const chart = collecting(chartProblems, () => chartOf(source, findings));
  const files = new ValueFiles(source, helm);
  const name = placeholders.fillName(textAt(helm, 'releaseName') ?? template.typedName);
  const fill = (typed: string | undefined): string | undefined => typed && placeholders.fill(typed);

  /** The part of the source that bears on its pods, with other values. */
  const partWith = (values: Data): Data => ({
    ...fields,
    repoURL: null,
    helm: { ...helm, releaseName: null, namespace: null, ...values },
    targetRevision: fields.chart && fields.targetRevision,
  });

  function noteUnknownParameters(): void {
    const doubts = template.findings(
      partWith({ values: template.withoutLogic(textAt(helm, 'values') ?? '') }),
    );
    findings.push(...doubts, ...template.overrides());
    const isUnknown = (action: string): boolean => template.findings(action).length > 0;
    const values = placeholders.unknownValues(isUnknown, partWith({ values: null, valuesObject: null }));
    if (values && !inline.hasLogic) unknowns.push(...doubts.map((finding) => ({ finding, values })));
  }

  /** Values that a file of the folder lays over the Application's own. Those of another spelling would discard them. */
  function valuesOfOverride({ name, content }: (typeof overrides)[number]): ValuesText[] {
    const { values, valuesObject } = dataAt(content, 'helm');
    if (values !== undefined || (valuesObject !== undefined && inline.text !== undefined)) {
      const message = `${name} sets values in a way that discards, or is discarded by, those of the Application`;
      findings.push(unread(message, 'use helm.valuesObject in both', found.at));
    }
    if (valuesObject) return [{ name, text: JSON.stringify(valuesObject) }];
    return values ? [{ name, text: String(values) }] : [];
  }

  return {
    chart,
    name: name.slice(0, 53).replace(/[-.]+$/, ''),
    namespace: fill(textAt(helm, 'namespace') ?? textAt(specOf(found), 'destination', 'namespace')),
    kubeVersion: fill(textAt(helm, 'kubeVersion')),
    apiVersions: listAt(helm, 'apiVersions').map(String),
    flags: [
      ...listAt(helm, 'parameters').map((each) => parameterFlag(each, source)),
      ...files.flags(),
      ...(helm.skipSchemaValidation === true ? ['--skip-schema-validation'] : []),
      // Argo CD never runs them.
      '--skip-tests',
    ],
    noChart: chartProblems[0],
    async stack(used) {
      const listed = await files.read(used);
      for (const values of listed.map((given) => loadValues([given])))
        placeholders.noteValues(values, values);
      const own = inlineValues(source, inline, findings);
      findings.push(...files.findings);
      noteUnknownParameters();
      return { listed, inline: [own], above: overrides.flatMap(valuesOfOverride) };
    },
    postRenderers: [],
    replaces: replacesObjects(found),
    ...withheldFrom(source),
    pinned: files.pinned(),
    placeholders,
    findings,
    unknowns,
  };
}
