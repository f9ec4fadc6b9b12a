// Output repeats some of the user's files. What Git keeps out of a commit, or encrypts, must not get into one that way.

import { join } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { guardsOf, IGNORED } from '../io/git.js';
import { physicalPath, showPath, workTreeOf } from '../io/paths.js';
import type { FileChange } from '../io/writer.js';
import { lazy } from '../kube/memo.js';
import type { Job } from '../repo/job.js';
import { secretFinder, type SecretWord } from '../repo/secrets.js';
import { type Done, errorIn, type JobOutput } from './jobs.js';
import type { Run } from './run.js';

/** A file that is about to be written, with something from a secret place in it. */
interface Copy extends SecretWord {
  to: string;
  job: Job;
  isWhole: boolean;
}

export function copiesOfSecrets(run: Run, finished: readonly Done<JobOutput>[]): Copy[] {
  const copied = finished.flatMap(({ result }) => [...result.layout.originals.values()]);
  const guards = guardsOf(copied.map(physicalPath));
  const finder = lazy(() => secretFinder(run.files));
  return finished.flatMap(({ job, result: { files = [], edits = [], layout, repeats = [] } }) => {
    const outputOf = (name: string): string => physicalPath(join(job.folder, name));
    const wholes = [...layout.originals].flatMap(([name, original]) => {
      const file = physicalPath(original);
      const guard = guards.get(file);
      return guard ? { file, guard, to: outputOf(name), job, isWhole: true } : [];
    });
    const words = repeats.length > 0 ? finder()(repeats.join('\n')) : [];
    const written = (): { to: string; text: string }[] => [
      ...[...files].map(([name, text]) => ({ to: outputOf(name), text })),
      ...edits.map(({ path, text }) => ({ to: physicalPath(path), text })),
    ];
    const parts = [...words].flatMap(([word, source]) =>
      written().flatMap(({ to, text }) =>
        to !== source.file && text.includes(word) ? { ...source, to, job, isWhole: false } : [],
      ),
    );
    return [...wholes, ...parts];
  });
}

/** An error for each copy that Git would take, and guard less well than the original. */
export function leaksAmong(copies: readonly Copy[]): Diagnostic[] {
  const guards = guardsOf(copies.map(({ to }) => to));
  return copies
    .filter(({ guard, to }) => guard && workTreeOf(to) && ![guard, IGNORED].includes(guards.get(to) ?? ''))
    .flatMap(({ file, guard, to, job: { target }, isWhole }) => {
      const message = `${showPath(file)} ${guard}, and ${showPath(to)} would hold ${isWhole ? 'a copy of it' : 'values from it'} in the clear`;
      const fix = isWhole
        ? 'use "emit: in-place" or "emit: component", which copy no file. Or name only the other files under "manifests", and deploy this one beside the overlay'
        : 'use "emit: in-place" on the file that has those values, or move the secrets out of the string or list that holds the tolerations';
      return errorIn(target, 'would-leak', message, fix);
    });
}

/** Those of some files whose text is not to be shown: the user's own that Git guards, and those that hold a copy. */
export function privateAmong(changes: readonly FileChange[], copies: readonly Copy[]): Set<string> {
  const guards = guardsOf(changes.flatMap(({ file, root }) => (root ? [] : physicalPath(file))));
  const hidden = new Set([...guards.keys(), ...copies.map(({ to }) => to)]);
  return new Set(
    hidden.size > 0 ? changes.map(({ file }) => file).filter((file) => hidden.has(physicalPath(file))) : [],
  );
}
