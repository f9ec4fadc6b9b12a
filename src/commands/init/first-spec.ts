import { withoutControls } from '../../diagnostics/format.js';
import { isData } from '../../kube/path.js';
import { shorthandToleration, splitTaint } from '../../kube/shorthand.js';
import { formatToleration, identityKey, type Toleration } from '../../kube/toleration.js';
import { escapeUnprintable, printFlow } from '../../yaml/print.js';
import { AS_LOCAL_OBJECT } from '../judge/pushed.js';
import type { Component } from './components.js';

export interface FirstSpec {
  use: readonly string[];
  tolerations: readonly Toleration[];
  ignore: readonly string[];
  /** Flux reads each YAML file of its folder. */
  isAmongManifests?: boolean;
  components: readonly Omit<Component, 'units'>[];
}

const WIDTH = 110;

/** Text that every reader takes for a string, in any place. Printing the rest properly takes far longer. */
const PLAIN = /^(?!(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$)[a-z][\w./-]*$/i;

function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (!isData(value)) return typeof value === 'string' && PLAIN.test(value) ? value : printFlow(value);
  const pairs = Object.entries(value).map(([key, child]) => `${flow(key)}: ${flow(child)}`);
  return `{${pairs.join(', ')}}`;
}

/** On one line where that fits. */
function pair(key: string, value: unknown, indent = ''): string[] {
  const head = `${indent}${flow(key)}:`;
  const line = `${head} ${flow(value)}`;
  if (line.length <= WIDTH || typeof value !== 'object' || value === null) return [line];
  if (Array.isArray(value)) return [head, ...value.flatMap((item) => listItem(item, `${indent}  `))];
  return [head, ...Object.entries(value).flatMap(([name, child]) => pair(name, child, `${indent}  `))];
}

function listItem(item: unknown, indent: string): string[] {
  const line = `${indent}- ${flow(item)}`;
  if (line.length <= WIDTH || !isData(item)) return [line];
  const [first = '', ...rest] = Object.entries(item).flatMap(([key, child]) =>
    pair(key, child, `${indent}  `),
  );
  return [`${indent}- ${first.trimStart()}`, ...rest];
}

/** A file's name may hold anything, and must not end the comment. */
const comment = (text: string, indent = ''): string =>
  `${indent}# ${escapeUnprintable(withoutControls(text)).replaceAll('\n', '\\n')}`;

/** As a string, where that says the same. */
function spelled(toleration: Toleration): string | Toleration {
  const text = formatToleration(toleration);
  const isSame = identityKey(shorthandToleration(splitTaint(text))) === identityKey(toleration);
  return isSame ? text : toleration;
}

function componentLines({ name, settings, guess, step }: FirstSpec['components'][number]): string[] {
  return [
    `  ${flow(name)}:`,
    ...(guess ? [comment(`Check: ${guess}.`, '    ')] : []),
    ...(step ? [comment(`By hand, after "tolerate generate": ${step}.`, '    ')] : []),
    ...Object.entries(settings).flatMap(([key, value]) => pair(key, value, '    ')),
  ];
}

function layerLines({ use, tolerations }: FirstSpec): string[] {
  const isEmpty = use.length + tolerations.length === 0;
  return [
    comment('Added to every pod of every component. What a pod has already is kept.'),
    ...(isEmpty ? [comment('Nothing yet: list entries such as dedicated=infra:NoSchedule.')] : []),
    ...(use.length > 0 ? pair('use', use) : []),
    ...(isEmpty || tolerations.length > 0 ? pair('tolerations', tolerations.map(spelled)) : []),
  ];
}

/** The text of the spec that `init` writes. */
export function printFirstSpec(spec: FirstSpec): string {
  const sections = [
    [
      comment('Where each component may run. "tolerate generate" applies it, and proves it.'),
      'apiVersion: tolerate/v1',
      ...(spec.isAmongManifests
        ? [
            comment('Flux reads every YAML file here. With these two lines it passes over this one.'),
            ...AS_LOCAL_OBJECT,
          ]
        : []),
    ],

    layerLines(spec),
    spec.ignore.length > 0
      ? [
          comment('"tolerate audit" and "tolerate init --update" leave these alone.'),
          ...pair('ignore', spec.ignore),
        ]
      : [],
    [
      comment('Delete any component whose pods should stay as they are.'),
      comment('"auto" edits your own files where that reaches every pod, and marks each entry that it adds.'),
      'components:',
      ...spec.components.flatMap(componentLines),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
