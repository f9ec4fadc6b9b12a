import { toolFailure } from '../diagnostics/failure.js';
import { findTool, missingTool, runProgram, type Finished, type RunOptions } from './process.js';

export interface Helm {
  version: string;
  major: number;
  run(args: readonly string[], options?: RunOptions): Promise<Finished>;
}

export interface TemplateRequest {
  release: string;
  namespace: string;
  /** A local folder or archive. */
  chart: string;
  kubeVersion: string;
  apiVersions: readonly string[];
  valuesFiles: readonly string[];
  /** More flags, each as one `--name=value`. */
  flags: readonly string[];
  upgrade: boolean;
}

/** helm reads these flags as CSV, so a comma in a path would split it. */
export const csv = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

// Each value is joined to its flag, and names follow `--`, so that none can be taken for a flag.
export const templateArguments = (request: TemplateRequest): string[] => [
  'template',
  `--namespace=${request.namespace}`,
  `--kube-version=${request.kubeVersion}`,
  ...request.apiVersions.map((version) => `--api-versions=${csv(version)}`),
  ...request.valuesFiles.flatMap((file) => ['--values', csv(file)]),
  ...request.flags,
  ...(request.upgrade ? ['--is-upgrade'] : []),
  '--',
  request.release,
  request.chart,
];

/** helm's own message, without its advice to use a flag that the user did not pass. */
export const messageOf = ({ stderr }: Finished): string => stderr.replace(/\s*Use --debug flag.*$/, '');

export async function openHelm(offline?: boolean): Promise<Helm> {
  const program = findTool('helm');
  if (!program) throw missingTool('helm');
  const run: Helm['run'] = (args, options) => runProgram(program, args, { ...options, offline });
  const result = await run(['version', '--short']);
  const version = result.stdout.trim();
  const major = Number(/v(\d+)\./.exec(version)?.[1]);
  if (major >= 3) return { version, major, run };
  const message = `${program} is not helm 3 or later. Asked for its version, it said:\n${result.stderr || version}`;
  throw toolFailure('tool-failed', message, 'install helm 3 or 4, or set TOLERATE_HELM to its path');
}
