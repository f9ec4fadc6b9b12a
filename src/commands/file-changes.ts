import { join } from 'node:path';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../diagnostics/failure.js';
import { foldersWithLedger, readLedger } from '../io/ledger.js';
import { changesIn, isOwnedBy, type OutputFolder } from '../io/output-folder.js';
import { isWithin, physicalPath, showPath } from '../io/paths.js';
import { STDIN } from '../io/read.js';
import type { FileChange } from '../io/writer.js';
import type { Target } from '../spec/model.js';
import { splitStream } from '../yaml/stream.js';
import type { Finished } from './jobs.js';
import type { Emitted } from '../repo/job.js';
import type { Run } from './run.js';

const nameOf = ({ component, environment }: Target): string =>
  environment ? `${environment}/${component}` : component;

/** Two targets cannot share a folder: each would remove the other's files. */
export function checkFolders(run: Run): void {
  const owners = new Map<string, Target>();
  const problems = run.spec.targets.flatMap((target) => {
    if (target.emit === 'in-place') return [];
    const folder = run.folderOf(target);
    const other = owners.get(folder.toLowerCase());
    owners.set(folder.toLowerCase(), target);
    if (!other) return [];
    const fix =
      other.component === target.component
        ? 'put {environment} in its "output"'
        : 'give each an "output" of its own';
    const message = `${nameOf(other)} and ${nameOf(target)} would both write to ${showPath(folder)}`;
    return error('shared-output', message, fix, target.at);
  });
  throwOnErrors(problems);
}

/** Folders that this spec wrote, for a selected component or environment that it no longer has there. */
function abandonedFolders(run: Run): OutputFolder[] {
  // Two specs from standard input cannot be told apart.
  if (run.spec.file === STDIN) return [];
  const inUse = new Set(
    run.spec.targets.filter(({ emit }) => emit !== 'in-place').map((target) => run.folderOf(target)),
  );
  return foldersWithLedger(run.output).flatMap((folder) => {
    const ledger = inUse.has(folder) ? undefined : readLedger(folder);
    if (!ledger || !isOwnedBy(ledger, folder, run.spec.file) || !run.selects(ledger)) return [];
    return { root: run.output, folder, files: new Map(), record: ledger };
  });
}

function outputFolders(run: Run, finished: readonly Finished<Emitted>[]): OutputFolder[] {
  return finished.flatMap(({ job: { target, folder }, result: { files, probed } }) => {
    if (!files) return [];
    const record = {
      component: target.component,
      environment: target.environment,
      ...(probed && { probed }),
    };
    return { root: isWithin(folder, run.output) ? run.output : folder, folder, files, record };
  });
}

/** Several targets may edit one file, as long as they agree on each document that they share. */
function editedFiles(finished: readonly Finished<Emitted>[], problems: Diagnostic[]): FileChange[] {
  const files = new Map<string, { before: string; texts: string[]; editors: Map<number, Target> }>();
  for (const { job, result } of finished) {
    for (const { path, index, text } of result.edits ?? []) {
      const file = job.run.once(['physical', path], () => physicalPath(path));
      if (!files.has(file)) {
        const before = job.run.inputs.read({ path });
        files.set(file, {
          before,
          texts: [...splitStream(before, file)].map((each) => each.text),
          editors: new Map(),
        });
      }
      const { texts, editors } = files.get(file) ?? { texts: [], editors: new Map<number, Target>() };
      const other = editors.get(index);
      if (other && texts[index] !== text) {
        const message = `${nameOf(other)} and ${nameOf(job.target)} edit ${showPath(path)} in place, and want different things of it`;
        const fix = 'give each a file of its own, or use another "emit"';
        problems.push(error('conflicting-edits', message, fix, job.target.at));
      }
      texts[index] = text;
      editors.set(index, job.target);
    }
  }
  return [...files].map(([file, { before, texts }]) => ({ file, before, after: texts.join('') }));
}

const asIfEmpty = ({ root, folder, files }: OutputFolder): FileChange[] =>
  [...files].map(([name, after]) => ({ file: join(folder, name), before: null, after, root }));

/**
 * Every file that a run's results bear on, changed or not, in the order in which to write them. A preview
 * does not look into the output folders.
 */
export function fileChanges(run: Run, finished: readonly Finished<Emitted>[], preview = false): FileChange[] {
  const problems: Diagnostic[] = [];
  const outputs = outputFolders(run, finished);
  // A release that is edited in place has a folder only while it needs post-render/.
  const written = new Set(outputs.map(({ folder }) => folder));
  const generated = preview
    ? outputs.flatMap(asIfEmpty)
    : [...abandonedFolders(run).filter(({ folder }) => !written.has(folder)), ...outputs].flatMap(
        (folder) => collecting(problems, () => changesIn(folder, run.spec.file)) ?? [],
      );
  const changes = [...generated, ...editedFiles(finished, problems)];
  throwOnErrors(problems);
  return changes;
}
