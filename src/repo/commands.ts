import { dirname, join, resolve } from 'node:path';
import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import { isWithin, showPath, wayFrom } from '../io/paths.js';
import { walk } from '../io/walk.js';
import { groupsOf } from '../kube/memo.js';
import { type Target } from '../spec/model.js';
import { printFlow } from '../yaml/print.js';
import type { Context } from './context.js';
import { takesAny } from './deployer.js';
import { unread } from './field-table.js';
import { isGenerated, isOurValuesFile, isRendered } from './generated.js';
import type { Job } from './job.js';
import { kustomizationIn } from './kustomization.js';
import { patternAround, type Repository } from './repository.js';
import { treeOf } from './tree.js';
import { doubtOf, type Reason, type Scope, type Unit, unitAt } from './unit.js';

// A command in a script is a sign that something is deployed. It is not run or understood: only its words are looked at.

const SCRIPT =
  /(?:^|\/)(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|Jenkinsfile|Taskfile[^/]*\.ya?ml|\.gitlab-ci\.yml|[^/]+\.(?:mk|just|sh|bash|ps1)|(?:bin|hack|scripts?)\/[\w-]+|helmfile[^/]*|\.(?:\w+\/workflows|circleci|taskfiles)\/.+\.ya?ml)$/;
const DEPLOYS = [
  ['helm', /\bhelm\b(?! +(?:plugin|diff)\b)[^|;&]*\b(?:install|upgrade)\b/i],
  [
    'kubectl',
    /\b(?:kubectl|oc)\b[^|;&]*\s(?:apply|create|replace)\s(?:.*\s)?-(?:R?[fk]|-filename|-kustomize)\b/i,
  ],
  ['helmfile', /\bhelmfile\b[^|;&]*\s(?:apply|sync)\b/i],
] as const;
const IDLE =
  /^[\s@-]*#.*|(?<=^|[;&|]|\b(?:then|do|else|run:))[\s@-]*(?:echo|printf)\b(?:"[^"]*"|'[^']*'|[^;&|])*/g;
/** A flag that may make a pod, or place one. */
const TELLING_FLAG =
  /--(?:state-values-)?set\S*[ =]+\S*(?:enabled|olerations|nodeSelector|affinity)\S*|(?<=\bhelmfile\b.*)--(?:values|state-values-file)[ =]+\S+/;
const VARIABLE = /\$+(?:\([^)]*\)|\{\{.*?\}\}|\{[^}]*\}|\w+|[*@<])|\{\{.*?\}\}/g;
const BEFORE_PATH = /^(?:-R?[fk]|--(?:filename|kustomize|values)|build|kustomize)$/;

interface Command {
  at: Position;
  /** The physical paths of the charts in this repository that it names. */
  charts: string[];
  /** Those of its other files and folders. For helm they are values. */
  paths: string[];
  /** The same as an entry of `deploy` would have them, in which a variable is the environment. */
  typed: string[];
  tool: 'helm' | 'helmfile' | 'kubectl';
  /** How many files it is given. A variable may stand for one of several, or for one that is not known. */
  count: number;
  flag?: string;
}

/** A script with the plain values that it gives its own variables, and with each folded block of YAML as one command. */
function spelledOut(script: string): string {
  const settings = script.matchAll(/^\s*(?:export +)?(\w+) *(?:[:?]?=|: ) *["']?([\w./-]+)["']?\s*?$/gm);
  const values = groupsOf(settings, ([, name]) => name);
  return script
    .replace(/^( *)[\w -]+: *>[-+]?\r?\n(?:\1 +.*\r?\n?)+/gm, (block) =>
      block.replace(/\r?\n(?=.)/g, ' \\\n'),
    )
    .replace(/\bcommand: *["']?kubectl["']?,?\s+args:(?:\s*\[[^\]]*\]|(?:\s+- (?!\w+:).*)+)/g, (hook) =>
      hook.replace(/["'[\],]|(?<=\s)- |args:/g, ' ').replace(/\r?\n/g, ' \\\n'),
    )
    .replace(VARIABLE, (use) => {
      const [only, second] = values.get(/(\w+)\W*$/.exec(use)?.[1]) ?? [];
      // A default, as in `ENV ?= dev`, stands for the others too, unless it names a program or a folder.
      return only && !second && /helm|kubectl|\//.test(only[2] ?? '') ? (only[2] ?? '') : use;
    });
}

function commandsOf(file: string, repository: Repository): Command[] {
  const { files } = repository.context;
  const script = spelledOut(repository.peek(file));
  const entered = [...script.matchAll(/\b(?:cd|pushd|working-directory:|dir:) +["']?([\w./-]+)/g)];
  const starts = [dirname(file), repository.root];
  const folders = [
    ...starts,
    ...starts.flatMap((start) => entered.map(([, way = '']) => resolve(start, way))),
  ];
  const pathsOf = (word: string): string[] => {
    const path = word.replace(/^\0\//, '').replaceAll('*', '\0');
    if (path.startsWith('/') || !/\w/.test(path)) return [];
    if (path.includes('\0')) {
      if (!/^[\w.-]+\//.test(path)) return [];
      const likes = folders.map((folder) => patternAround(join(folder, path), /\0/g));
      return /\.ya?ml$/.test(path)
        ? [...repository.files].filter((each) => likes.some((like) => like.test(each)))
        : repository.foldersLike(path, /\0/g);
    }
    const found = folders.map((folder) => resolve(folder, path)).find((each) => files.kindOf(each));
    return found ? [files.physical(found)] : [];
  };
  let line = 1;
  return script.split(/(?<!\\\r?)\n/).flatMap((text): Command | [] => {
    const at = { file: showPath(file), line, column: 1 };
    line += text.split('\n').length;
    const joined = text.replace(/\\\r?\n/g, ' ').replace(IDLE, '');
    const plain = joined.replace(VARIABLE, '\0');
    const [tool] = DEPLOYS.find(([, sign]) => sign.test(joined)) ?? [];
    if (!tool || plain.includes('--dry-run')) return [];
    const words = plain.split(/[\s"'=,;|&()<]+/);
    const charts = words.flatMap(pathsOf).filter((path) => files.kindOf(join(path, 'Chart.yaml')));
    const isFed = /(?:\||\bdo) *(?:kubectl|oc)\b/.test(joined);
    const named = words.filter(
      (word, index) => BEFORE_PATH.test(words[index - 1] ?? '') || (isFed && /\.ya?ml\b/.test(word)),
    );
    const typed = named.flatMap((word) =>
      /^\w.*\0/.test(word) && pathsOf(word)[0]
        ? join(repository.root, word.replaceAll('\0', '{environment}'))
        : pathsOf(word),
    );
    const count = named.filter((word) => word.includes('\0') || pathsOf(word)[0]).length;
    return {
      at,
      charts,
      paths: named.flatMap(pathsOf),
      typed,
      tool,
      count,
      flag: TELLING_FLAG.exec(joined)?.[0],
    };
  });
}

function commandsIn(repository: Repository): Command[] {
  const { context, root } = repository;
  return context.lasting(['commands', root], () => {
    // The listing leaves out each folder whose name starts like Git's own.
    const unlisted = ['.github', '.gitea']
      .filter((folder) => context.files.kindOf(join(root, folder)) === 'folder')
      .flatMap((folder) => walk(join(root, folder)).files.map((name) => `${folder}/${name}`));
    return [...context.files.list(root).files, ...unlisted]
      .filter((name) => SCRIPT.test(name) && !context.ignores(join(root, name)))
      .flatMap((name) => commandsOf(join(root, name), repository));
  });
}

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
  return commandsIn(repository)
    .filter((command) => command.charts.includes(chart) && !isTold(command))
    .map((command) => doubtAbout(chart, command, run));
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
