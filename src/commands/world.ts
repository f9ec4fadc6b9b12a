import { join } from 'node:path';
import { type Diagnostic, startOf } from '../diagnostics/diagnostic.js';
import { physicalPath, showPath } from '../io/paths.js';
import { chartFolderOf, type Unit } from '../repo/unit.js';
import { type World, worldOf } from '../repo/world.js';
import { routeOf } from '../routes/index.js';
import { SOURCES } from '../sources/index.js';
import type { Spec, Target } from '../spec/model.js';
import type { Run } from './run.js';

/** What the repository deploys from a physical folder on. What its readers have to say goes to `findings`. */
export async function readWorld(
  run: Run,
  folder: string,
  isBuilt: boolean,
  findings: Diagnostic[],
): Promise<World> {
  const target: Target = {
    component: '',
    environment: null,
    source: { type: '', paths: [] },
    helm: { values: [] },
    emit: 'in-place',
    runTimePods: 'set',
    layers: [],
    rules: [],
    at: startOf(showPath(run.spec.file)),
  };
  const readers = await Promise.all(SOURCES.flatMap(({ units }) => units?.() ?? []));
  const onProgress = (done: number, total: number): void =>
    run.advance({ done, total, active: ['reading what is deployed'] });
  return worldOf(
    { run, target, route: routeOf(target), folder: run.output, findings },
    {
      folder,
      readers,
      isBuilt,
      onProgress,
      named: run.spec.targets.flatMap(({ via }) =>
        via && run.files.kindOf(via.path) === 'folder' ? physicalPath(via.path) : [],
      ),
    },
  );
}

/** Whether the spec's `ignore` takes in a unit: its file, its chart, or the folder that its deployer builds. */
export const isIgnored = (unit: Unit, run: Run): boolean =>
  [unit.path, unit.deployer?.path, unit.root, chartFolderOf(unit)].filter((path) => path && run.ignores(path))
    .length > 0;

/** The entries of `ignore` that match no file. */
export function idleIgnores(run: Run): NonNullable<Spec['ignore']> {
  const folder = run.files.physical(run.spec.folder);
  if (run.ignored.some(({ isUsed }) => !isUsed))
    for (const name of run.files.list(folder).files) run.ignores(join(folder, name));
  return (run.spec.ignore ?? []).filter((_, index) => !run.ignored[index]?.isUsed);
}
