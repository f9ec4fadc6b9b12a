import { withoutControls } from '../../diagnostics/format.js';
import { type Data, isData } from '../../kube/path.js';
import { shorthandToleration, splitTaint } from '../../kube/shorthand.js';
import { formatToleration, identityKey, type Toleration } from '../../kube/toleration.js';
import { escapeUnprintable, printFlow } from '../../yaml/print.js';
import { AS_LOCAL_OBJECT } from '../judge/pushed.js';
import type { Component } from './components.js';

interface FirstSpec {
  use: readonly string[];
  tolerations: readonly Toleration[];
  ignore: readonly string[];
  /** Flux reads each YAML file of its folder. */
  isAmongManifests?: boolean;
  /** `deploy` and `environments`. */
  entries: Data;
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
  const entries = Object.entries(value);
  if (entries.some(([, child]) => flow(child) !== '{}'))
    return [head, ...entries.flatMap(([name, child]) => pair(name, child, `${indent}  `))];
  // A mere list of names is wrapped.
  const wrapped = flow(value).match(/\S.{0,100}(?:,|$)/g) ?? [];
  return [head, ...wrapped.map((each) => `${indent}  ${each}`)];
}

function listItem(item: unknown, indent: string): string[] {
  const line = `${indent}- ${flow(item)}`;
  if (line.length <= WIDTH || !isData(item)) return [line];
  const inner = `${indent}  `;
  const [first = '', ...rest] = Object.entries(item).flatMap(([key, child]) => pair(key, child, inner));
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

/** The text of the spec that `init` writes. */
export function printFirstSpec(spec: FirstSpec): string {
  const { use, tolerations, ignore, entries, components } = spec;
  const asksNothing = use.length + tolerations.length === 0;
  const lines = ['apiVersion: tolerate/v1'];
  if (spec.isAmongManifests) {
    lines.push(comment('Flux reads every YAML file here. With these two lines it passes over this one.'));
    lines.push(...AS_LOCAL_OBJECT);
  }
  if (asksNothing) lines.push(comment('Nothing yet: list entries such as dedicated=infra:NoSchedule.'));
  if (use.length > 0) lines.push(...pair('use', use));
  if (asksNothing || tolerations.length > 0) lines.push(...pair('tolerations', tolerations.map(spelled)));
  if (ignore.length > 0) lines.push(...pair('ignore', ignore));
  if (Object.keys(entries).length > 0)
    lines.push(
      comment(
        'Check: nothing here deploys these charts, so init assumes "helm install" with a values file for each cluster.',
      ),
    );
  lines.push(...Object.entries(entries).flatMap(([key, value]) => pair(key, value)));
  return `${[...lines, 'components:', ...components.flatMap(componentLines)].join('\n')}\n`;
}
