import { join } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { showPath } from '../io/paths.js';
import { dataAt, textAt } from '../kube/path.js';
import { unread } from './field-table.js';
import { below, folderOf, isBelow, nameOf, type Repo } from './repo.js';
import type { Reason } from './scan/candidate.js';
import { readMap } from './scan/objects.js';
import type { Context } from './workspace.js';

/** Something that a tool deploys whose files tolerate does not read. */
export interface OtherTool {
  reason: Reason;
  file: string;
  line: number;
  kind: string;
  name: string;
  /** The text that declares it. */
  text: string;
  /** The folders that it may take its chart or its objects from. */
  inputs: string[];
}

/** A block ends at the first brace in the first column, as `terraform fmt` writes it. */
const HELM_RELEASE =
  /^[ \t]*resource\s+"?helm_release"?\s+"?([\w-]+)"?\s*\{[\s\S]*?(?=^\}|^\s*resource\s|(?![\s\S]))/gm;

function terraformReleases(repo: Repo, file: string): OtherTool[] {
  const whole = repo.read(file) ?? '';
  const inComment = [...whole.matchAll(/^[ \t]*\/\*[\s\S]*?\*\//gm)];
  return [...whole.matchAll(HELM_RELEASE)]
    .filter(
      ({ index }) => !inComment.some((each) => each.index < index && index < each.index + each[0].length),
    )
    .map(({ 0: text, 1: name = '', index }) => {
      const [chart, repository = '.'] = ['chart', 'repository'].map(
        (key) => new RegExp(`^\\s*${key}\\s*=\\s*"(?:\\$\\{path\\.\\w+\\}/)?([^"$]*)"`, 'm').exec(text)?.[1],
      );
      const inputs = chart ? [below(below(folderOf(file), repository), chart)] : [];
      const line = whole.slice(0, index).split('\n').length;
      return { reason: 'terraform', file, line, kind: 'helm_release', name, text, inputs };
    });
}

const terraformJsonReleases = (repo: Repo, file: string): OtherTool[] =>
  [readMap(repo, file)?.resource ?? []]
    .flat()
    .flatMap((resources) => Object.keys(dataAt(resources, 'helm_release')))
    .map((name) => ({
      reason: 'terraform',
      file,
      line: 1,
      kind: 'helm_release',
      name,
      text: '',
      inputs: [],
    }));

function fleetBundle(repo: Repo, file: string): OtherTool {
  const folder = folderOf(file);
  const data = readMap(repo, file);
  const named = [textAt(data, 'helm', 'chart'), textAt(data, 'kustomize', 'dir')];
  const inputs = [
    folder,
    ...named.flatMap((path) => (path && !textAt(data, 'helm', 'repo') ? below(folder, path) : [])),
  ];
  const name = textAt(data, 'name') ?? repo.titleOf(folder);
  return { reason: 'fleet', file, line: 1, kind: 'Fleet bundle', name, text: repo.read(file) ?? '', inputs };
}

/** Terraform's releases, Fleet's bundles and jsonnet programs. Each is found by its name or a pattern, and none is evaluated. */
export function otherToolsIn(repo: Repo): OtherTool[] {
  const bundles = [...repo.files].filter(
    // Fleet's own Kubernetes objects are often saved under this name too.
    (file) => /(?:^|\/)fleet\.ya?ml$/.test(file) && !/^kind:/m.test(repo.read(file) ?? ''),
  );
  return [
    ...bundles.map((file) => fleetBundle(repo, file)),
    ...[...repo.files]
      .filter((file) => /\.(?:tf|tofu)\.json$/.test(file))
      .flatMap((file) => terraformJsonReleases(repo, file)),
    ...repo.programs.flatMap((file): OtherTool[] =>
      file.endsWith('.jsonnet')
        ? [{ reason: 'program', file, line: 1, kind: 'jsonnet', name: nameOf(file), text: '', inputs: [] }]
        : terraformReleases(repo, file),
    ),
  ];
}

/** A finding for each such tool that takes one of these physical paths or names `ours`, our values file, and may lay something over it. */
export function doubtsOfOtherTools(
  repo: Repo,
  paths: readonly string[],
  ours: string,
  context: Context,
): Diagnostic[] {
  const own = paths.map((path) => repo.relative(path));
  const ourName = ours.split('/').slice(-2).join('/');
  return context
    .once(['other tools', repo.root], () => otherToolsIn(repo))
    .filter(
      ({ inputs, text }) =>
        text.includes(ourName) ||
        inputs.some((folder) => own.some((path) => path === folder || isBelow(path, folder))),
    )
    .filter(({ text }) => /^\s*(?:resource\b|(?:helm|kustomize|yaml):)/m.test(text))
    .map(({ kind, name, file, line }) =>
      unread(
        `the values and patches of the ${kind} ${name}`,
        'check by hand that they are those of the spec, and that nothing there overrides the generated tolerations',
        {
          file: showPath(join(repo.root, file)),
          line,
          column: 1,
        },
      ),
    );
}
