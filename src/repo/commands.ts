import { join, resolve } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { isWithin, showPath, wayFrom } from '../io/paths.js';
import { type Target } from '../spec/model.js';
import { printFlow } from '../yaml/print.js';
import type { Context } from './context.js';
import { takesAny } from './deployer.js';
import { unread } from './field-table.js';
import { isGenerated, isOurValuesFile, isRendered } from './generated.js';
import type { Job } from './job.js';
import { kustomizationIn } from './kustomization.js';
import { type Repository } from './repository.js';
import { type Command, commandsIn } from './scripts.js';
import { treeOf } from './tree.js';
import { doubtOf, type Reason, type Scope, type Unit, unitAt } from './unit.js';

// The commands of scripts that the spec does not account for.

function doubtAbout(path: string, command: Command, { specFolder, files }: Context): Diagnostic {
  const { at, tool, charts, typed, count, flag } = command;
  const way = (each: string): string => wayFrom(specFolder, each);
  const values = [...typed.map(way), ...(typed.length < count ? ['FILE'] : [])];
  const entry =
    tool === 'helm'
      ? { helm: { chart: charts[0] ? way(charts[0]) : 'CHART', ...(values[0] && { values }) } }
      : { [kustomizationIn(path, files) ? 'kustomize' : 'manifests']: way(path) };
  const steps = [
    ...(flag ? [`move what ${flag.split(/[ =]/)[0]} sets into the values that are listed`] : []),
    ...(tool === 'helmfile' ? [] : [`say what it deploys, as in: deploy: ${printFlow([entry])}`]),
  ];
  const fix = `${steps.join(', and ')}\nIf it deploys to no cluster of yours, list ${way(resolve(at.file))} under "ignore"`;
  const subject = tool === 'helmfile' ? 'its releases' : showPath(path);
  return unread(`what this ${tool} command makes of ${subject}`, fix, at);
}

/** The commands that install a chart with values of which the spec does not tell. */
export function doubtsOfInstalls(
  { run, target }: Job,
  repository: Repository,
  chart: string,
  hasEntry: boolean,
): Diagnostic[] {
  const commands = commandsIn(repository).filter(({ charts }) => charts.includes(chart));
  if (commands.length === 0) return [];
  const isTheirs = (file: string): boolean =>
    file !== join(chart, 'values.yaml') && !isOurValuesFile(file, run) && !run.ignores(file);
  const listOf = ({ helm }: Pick<Target, 'helm'>): string[] =>
    helm.values.map(({ path }) => run.files.physical(path)).filter(isTheirs);
  const entries = run.entries.map(listOf);
  const known = [...run.spec.targets.map(listOf), ...entries].flat();
  function isTold({ paths, count, flag }: Command): boolean {
    const theirs = paths.filter(isTheirs);
    if (!theirs.every((file) => known.includes(file))) return false;
    // Whoever names a chart and its values has said how it is installed.
    if (!target.selected) return true;
    const length = count - (paths.length - theirs.length);
    return (
      hasEntry &&
      !flag &&
      entries.some(
        (list) =>
          list.length === length && (theirs.length !== length || theirs.every((file) => list.includes(file))),
      )
    );
  }
  return commands.filter((command) => !isTold(command)).map((command) => doubtAbout(chart, command, run));
}

/** The commands that apply a file or a folder which takes a source, where `isJudged` does not hold for that. */
export const doubtsOfApplies = (
  repository: Repository,
  sources: readonly string[],
  isJudged: (path: string) => boolean,
): Diagnostic[] =>
  commandsIn(repository).flatMap((command) =>
    (command.tool === 'kubectl' ? command.paths : [])
      .filter((path) => takesAny({ path }, sources, treeOf(repository.context, 'output')) && !isJudged(path))
      .map((path) => doubtAbout(path, command, repository.context)),
  );

/** A unit for each thing that a command names, and that nothing else is known to deploy. */
export function unitsOfCommands(
  units: readonly Unit[],
  passedOver: ReadonlyMap<string, Reason>,
  { repository, folder }: Scope,
): Unit[] {
  const { context } = repository;
  const idle = [...passedOver].flatMap(([path, reason]) => (reason === 'undeployed' ? path : []));
  const read = new Set(units.flatMap(({ values = [] }) => values));
  const isIdle = (path: string): boolean =>
    idle.includes(path) || takesAny({ path }, idle, treeOf(context, 'output'));
  // Such as a template for envsubst, or a file in a hidden folder.
  const seen = new Set(units.map(({ path }) => path));
  const isUnseen = (path: string): boolean =>
    (context.files.kindOf(path) === 'file' ? [path] : repository.filesBelow(path)).some(
      (file) =>
        !repository.files.has(file) &&
        !seen.has(file) &&
        !isGenerated(file, context) &&
        !isRendered(file, context) &&
        /^ +containers:/m.test(repository.peek(file)),
    );
  return commandsIn(repository).flatMap((command) => {
    const { tool, charts, paths, at, flag } = command;
    const isHelm = tool === 'helm';
    const isRemote = isHelm && charts.length === 0;
    const named = isRemote
      ? paths.filter((path) => !read.has(path) && !isGenerated(path, context)).slice(-1)
      : (isHelm ? charts : paths).filter((path) => isIdle(path) || (!isHelm && isUnseen(path)));
    const ofHelmfile = flag ? [repository.context.files.physical(resolve(at.file))] : [];
    return (tool === 'helmfile' ? ofHelmfile : named)
      .filter((path) => isWithin(path, folder))
      .map((path) => {
        const { doubt, fix } = doubtAbout(path, command, context);
        return { ...unitAt(path, 'command'), at, doubt: doubtOf('command', doubt, fix) };
      });
  });
}
