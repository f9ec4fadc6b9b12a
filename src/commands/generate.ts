import { basename, dirname, join, resolve } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { LEDGER } from '../io/ledger.js';
import { isWithin, showPath } from '../io/paths.js';
import { MAX_SPEC_BYTES, readStdin } from '../io/read.js';
import { emitDepfile } from './depfile.js';
import { applyChanges, ChangedMeanwhile, type FileChange } from '../io/writer.js';
import { checkFolders, fileChanges } from './file-changes.js';
import { runJobs } from './jobs.js';
import { loadLayouts } from './layouts.js';
import { withRun, type Run, type SpecOptions } from './run.js';

export interface GenerateOptions extends SpecOptions {
  /** Work out the files and write none. `upToDate` then says whether those on disk are right. */
  check?: boolean;
  /** False is the same as `check`. */
  write?: boolean;
  /** Write nothing, and pay no heed to what the output folders hold: every generated file is `created`. */
  stdout?: boolean;
  /** The same as `stdout`. */
  preview?: boolean;
  /** Also write a make rule, naming everything that was read, to this file. */
  depfile?: string;
}

export interface GeneratedFile {
  /** Absolute. */
  path: string;
  /** As messages show it. */
  name: string;
  status: 'created' | 'updated' | 'unchanged' | 'removed';
  /** Null where there is no file. */
  before: string | null;
  after: string | null;
  /** It is a `.tolerate.json`. */
  isLedger: boolean;
}

export interface GenerateResult {
  files: GeneratedFile[];
  /** Every file was as it should be before this run. */
  upToDate: boolean;
  /** For each component that had no output before, the line that wires it in. */
  wiring: { component: string; environment: string | null; line: string }[];
  findings: Diagnostic[];
}

const ATTEMPTS = 10;

export function describeChange({ file, before, after }: FileChange): GeneratedFile {
  const status =
    before === after ? 'unchanged' : before === null ? 'created' : after === null ? 'removed' : 'updated';
  return { path: file, name: showPath(file), status, before, after, isLedger: basename(file) === LEDGER };
}

function depfileChange(run: Run, depfile: string, changes: readonly FileChange[]): FileChange {
  const file = resolve(depfile);
  if (run.inputs.paths.has(file) || changes.some((change) => change.file === file)) {
    const message = `the depfile would overwrite ${showPath(file)}, which this run reads or writes`;
    throw badInput('bad-depfile', message, 'name another file, such as tolerate.d');
  }
  const outputs = changes.filter(({ root, after }) => root && after !== null).map((change) => change.file);
  // What we write, and the folders that change with it, would never be up to date.
  const touched = new Set([dirname(file)]);
  for (const { file: written, root } of changes) {
    for (let path = written; root && isWithin(path, root) && path !== dirname(path); path = dirname(path))
      touched.add(path);
  }
  const inputs = [...run.inputs.paths].filter((path) => !touched.has(path));
  // Always written: its time tells make when the last run was, since unchanged files keep theirs.
  return {
    file,
    before: null,
    after: emitDepfile(showPath(file), outputs.map(showPath), inputs.map(showPath)),
    root: file,
  };
}

async function attempt(
  run: Run,
  { check, write = true, stdout = false, preview = stdout, depfile }: GenerateOptions,
): Promise<GenerateResult> {
  checkFolders(run);
  const layoutOf = await loadLayouts(run);
  const { finished, findings } = await runJobs(run, async (planned, { target }) => {
    const layout = layoutOf(target);
    return { ...(await planned.emit(layout)), originals: layout.originals };
  });
  const changes = fileChanges(run, finished, preview);
  // group_vars cannot ask for an edit in place.
  if (!preview && !run.spec.isGroupVars) {
    const edits = finished.flatMap(({ result }) => result.edits ?? []);
    findings.push(...(await (await import('./stray-marks.js')).strayMarks(run, edits)));
  }
  if (write && !check && !stdout && !preview) {
    const all = depfile === undefined ? changes : [...changes, depfileChange(run, depfile, changes)];
    const apply = (): void => applyChanges(all, run.output);
    if (changes.every(({ root, before, after }) => root || before === after)) apply();
    else await (await import('../io/edit-lock.js')).withEditLock(apply);
  }
  const files = changes.filter(({ before, after }) => before !== null || after !== null).map(describeChange);
  const created = new Set(files.filter(({ status }) => status === 'created').map(({ path }) => path));
  const wiring = finished.flatMap(({ job: { folder, target }, result }) =>
    result.wiring && created.has(join(folder, LEDGER))
      ? { component: target.component, environment: target.environment, line: result.wiring }
      : [],
  );
  return { files, upToDate: files.every(({ status }) => status === 'unchanged'), wiring, findings };
}

/** Writes the Helm values and Kustomize patches of a spec. On an error it throws, and has written nothing. */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  const text = options.text ?? (options.spec === '-' ? await readStdin(MAX_SPEC_BYTES) : undefined);
  for (let left = ATTEMPTS - 1; ; left--) {
    try {
      return await withRun({ ...options, text }, (run) => attempt(run, options));
    } catch (failure) {
      if (!(failure instanceof ChangedMeanwhile) || left === 0) throw failure;
    }
  }
}
