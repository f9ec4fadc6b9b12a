import { dirname, join, resolve } from 'node:path';
import type { Position } from '../diagnostics/diagnostic.js';
import { showPath } from '../io/paths.js';
import { walk } from '../io/walk.js';
import { groupsOf } from '../kube/memo.js';
import { patternAround, type Repository } from './repository.js';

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

export interface Command {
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
    const resolved = words.map((word) => ({ word, paths: pathsOf(word) }));
    const charts = resolved
      .flatMap(({ paths }) => paths)
      .filter((path) => files.kindOf(join(path, 'Chart.yaml')));
    const isFed = /(?:\||\bdo) *(?:kubectl|oc)\b/.test(joined);
    const named = resolved.filter(
      ({ word }, index) => BEFORE_PATH.test(words[index - 1] ?? '') || (isFed && /\.ya?ml\b/.test(word)),
    );
    const typed = named.flatMap(({ word, paths }) =>
      /^\w.*\0/.test(word) && paths[0]
        ? join(repository.root, word.replaceAll('\0', '{environment}'))
        : paths,
    );
    const count = named.filter(({ word, paths }) => word.includes('\0') || paths[0]).length;
    return {
      at,
      charts,
      paths: named.flatMap(({ paths }) => paths),
      typed,
      tool,
      count,
      flag: TELLING_FLAG.exec(joined)?.[0],
    };
  });
}

export function commandsIn(repository: Repository): Command[] {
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
