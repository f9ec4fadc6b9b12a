import { spawnSync } from 'node:child_process';
import { digest } from './cache.js';
import { findTool, timeoutSeconds } from './process.js';
import { MAX_FILE_BYTES } from './read.js';
import { Scratch } from './scratch.js';

// Go templates are another program's language, so helm evaluates them. It has Sprig, and can run no command.

/** A text, and what its dot stands for. */
export type Evaluation = readonly [text: string, data: unknown];

/** The functions that Argo CD and the Flux Operator add to Sprig, as far as they can be had exactly. */
const FUNCTIONS = {
  normalize: '{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}',
  slugify:
    '{{ if not (regexMatch "^[a-zA-Z0-9 ./-]{0,50}$" .) }}{{ fail "" }}{{ end }}{{ regexReplaceAll "[^a-z0-9]+" (lower .) "-" | trimAll "-" }}',
};

const withFunctions = (text: string): string =>
  text.replace(/\{\{.*?\}\}/gs, (action) =>
    action.replace(/"(?:\\.|[^"])*"|`[^`]*`|(?<![\w.$])(normalize|slugify)\b/g, (all, name) =>
      name ? `include "${name}"` : all,
    ),
  );

/** A text, and each thing that its dot is to stand for. */
type Batch = readonly [text: string, data: unknown[]];

const RESULTS =
  'kind: Results\nall: "{{ range $index, $all := (fromJson .Values.data).all }};{{ range $all }},{{ include (toString $index) . | b64enc }}{{ end }}{{ end }}"';

const decoded = (base64: string): string => Buffer.from(base64, 'base64').toString();

/** For each text, its results. Undefined where any fails. */
function runHelm(helm: string, texts: readonly Batch[]): string[][] | undefined {
  const named = [...Object.entries(FUNCTIONS), ...texts.map(([text], index) => [index, withFunctions(text)])];
  const definitions = named.map(([name, text]) => `{{ define "${name}" }}${text}{{ end }}`);
  // As a string, since helm would take the nulls out of its values.
  const data = JSON.stringify({ all: texts.map(([, each]) => each) });
  const scratch = new Scratch();
  try {
    scratch.write('Chart.yaml', JSON.stringify({ apiVersion: 'v2', name: 'templates', version: '1.0.0' }));
    scratch.write('values.yaml', JSON.stringify({ data }));
    scratch.write('templates/_all.tpl', definitions.join(''));
    scratch.write('templates/results.yaml', RESULTS);
    const { stdout, status } = spawnSync(helm, ['template', scratch.folder], {
      encoding: 'utf8',
      maxBuffer: MAX_FILE_BYTES,
      timeout: timeoutSeconds() * 1000,
    });
    const all = status === 0 ? /^all: "(.*)"/m.exec(stdout)?.[1] : undefined;
    const byText = all?.split(';').slice(1);
    return byText?.map((results) => results.split(',').slice(1).map(decoded));
  } finally {
    scratch.remove();
  }
}

/** One text that fails takes no other with it. */
function resultsOf(helm: string, texts: readonly Batch[]): string[][] {
  const half = texts.length >> 1;
  const parts = [texts.slice(0, half), texts.slice(half)];
  return runHelm(helm, texts) ?? (half === 0 ? [[]] : parts.flatMap((part) => resultsOf(helm, part)));
}

const known = new Map<string, string[][]>();

/** What each prints. Undefined where it fails, prints a missing value, or helm is not there. */
export function evaluateTemplates(evaluations: readonly Evaluation[]): (string | undefined)[] {
  const helm = evaluations.length > 0 && findTool('helm');
  if (!helm) return [];
  const byText = new Map<string, unknown[]>(evaluations.map(([text]) => [text, []]));
  for (const [text, data] of evaluations) byText.get(text)?.push(data);
  const key = digest([JSON.stringify([helm, ...byText])]);
  const all = known.get(key) ?? resultsOf(helm, [...byText]);
  known.set(key, all);
  const waiting = new Map([...byText.keys()].map((text, index) => [text, all[index]?.values()]));
  return evaluations.map(([text]) => {
    const result = waiting.get(text)?.next().value;
    return result?.includes('<no value>') ? undefined : result;
  });
}
