import { type Diagnostic, distinct } from '../diagnostics/diagnostic.js';
import { badInput, throwOnErrors } from '../diagnostics/failure.js';
import { applyChanges } from '../io/writer.js';
import type { Toleration } from '../kube/toleration.js';
import { resourceListIn } from '../repo/documents.js';
import { joinStreams } from '../yaml/join.js';
import { cautionsOfInput, editStreams } from './inject/injector.js';
import { loadSettings } from './inject/settings.js';
import { readStreams } from './inject/streams.js';
import type { SpecSource } from './load-spec.js';
import { refuseUnknown } from './run.js';

/** Paths are relative to the current folder. With no tolerations, sets or spec, `operator: Exists` is added. */
export interface InjectOptions {
  /** Manifests, or `-` for standard input. With `inPlace` or `check`, also folders. Default: `-`. */
  files?: readonly string[];
  /** The manifests, in place of standard input. */
  text?: string;
  /** Added after all that the spec adds. */
  toleration?: readonly (string | Toleration)[];
  /** Sets to add: built-in ones, or the spec's. */
  use?: readonly string[];
  /** Take the layers and rules of a component of this spec. With `component` or `env`, default: tolerate.yaml. */
  spec?: SpecSource;
  /** Needed when the spec has several. */
  component?: string;
  env?: string;
  /** Replace the files that change. */
  inPlace?: boolean;
  /** Work out what `inPlace` would do, and write nothing. */
  check?: boolean;
}

export interface InjectedFile {
  /** Absolute. Null for standard input. */
  path: string | null;
  /** As messages show it. */
  name: string;
  before: string;
  after: string;
}

export interface InjectResult {
  /** All the manifests, as one stream. */
  output: string;
  files: InjectedFile[];
  /** No file needed a change. */
  upToDate: boolean;
  findings: Diagnostic[];
}

function checkUsage(names: readonly string[], { text, spec, inPlace, check }: InjectOptions): void {
  if (!names.includes('-')) return;
  if (inPlace && !check) {
    const fix = 'name the files or folders to edit, or leave --in-place out';
    throw badInput('usage', 'standard input cannot be edited in place', fix);
  }
  if (spec === '-' && text === undefined) {
    const message = 'the spec and the manifests cannot both come from standard input';
    throw badInput('usage', message, 'name a file for one of them');
  }
}

async function replaceFiles(files: readonly InjectedFile[]): Promise<void> {
  const changes = files.flatMap(({ path, before, after }) =>
    path === null || before === after ? [] : { file: path, before, after },
  );
  if (changes.length === 0) return;
  await (await import('../io/edit-lock.js')).withEditLock(() => applyChanges(changes));
}

/**
 * Adds tolerations to the workloads in manifests, and leaves all other bytes as they are. A ResourceList on
 * standard input is configured by its `functionConfig`. On an error it throws, and has written nothing.
 */
export async function inject(options: InjectOptions = {}): Promise<InjectResult> {
  refuseUnknown(options, 'files text toleration use spec component env inPlace check');
  const { toleration, use, inPlace = false, check = false } = options;
  const names = options.files?.length ? options.files : ['-'];
  checkUsage(names, options);
  const findings: Diagnostic[] = [];
  const streams = await readStreams(names, { asFiles: inPlace || check, stdin: options.text }, findings);
  const [first, second] = streams;
  const resourceList = first && !second ? resourceListIn(first.text, first.name) : undefined;
  const flags = (toleration ?? use) && { tolerations: toleration ?? [], use: use ?? [] };
  const settings = await loadSettings(flags, options, resourceList, findings);
  const { texts, plans } = editStreams(streams, settings, findings);
  const files = streams.map(({ path, name, text }, index) => ({
    path,
    name,
    before: text,
    after: texts[index] ?? text,
  }));
  throwOnErrors(findings);
  if (inPlace && !check) await replaceFiles(files);
  const isEmpty = streams.every(({ text }) => !/\S/.test(text));
  return {
    output: joinStreams(texts),
    files,
    upToDate: files.every(({ before, after }) => before === after),
    findings: distinct([...findings, ...(isEmpty ? [] : cautionsOfInput(plans, settings))]),
  };
}
