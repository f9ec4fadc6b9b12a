import { basename, dirname, resolve } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { isWithin, showPath } from '../io/paths.js';
import { isHidden } from '../io/walk.js';
import { dataAt, textAt } from '../kube/path.js';
import { unread } from './field-table.js';
import type { Repository } from './repository.js';
import type { Reason } from './unit.js';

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

function terraformReleases(repository: Repository, file: string): OtherTool[] {
  const whole = repository.peek(file);
  const inComment = [...whole.matchAll(/^[ \t]*\/\*[\s\S]*?\*\//gm)];
  return [...whole.matchAll(HELM_RELEASE)]
    .filter(
      ({ index }) => !inComment.some((each) => each.index < index && index < each.index + each[0].length),
    )
    .map(({ 0: text, 1: name = '', index }) => {
      const [chart, from = '.'] = ['chart', 'repository'].map(
        (key) => new RegExp(`^\\s*${key}\\s*=\\s*"(?:\\$\\{path\\.\\w+\\}/)?([^"$]*)"`, 'm').exec(text)?.[1],
      );
      const inputs = chart ? [resolve(dirname(file), from, chart)] : [];
      const line = whole.slice(0, index).split('\n').length;
      return { reason: 'terraform', file, line, kind: 'helm_release', name, text, inputs };
    });
}

const terraformJsonReleases = (repository: Repository, file: string): OtherTool[] =>
  [repository.mapIn(file)?.resource ?? []]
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

function fleetBundle(repository: Repository, file: string): OtherTool {
  const folder = dirname(file);
  const data = repository.mapIn(file);
  const named = [textAt(data, 'helm', 'chart'), textAt(data, 'kustomize', 'dir')];
  const inputs = [
    folder,
    ...named.flatMap((path) => (path && !textAt(data, 'helm', 'repo') ? resolve(folder, path) : [])),
  ];
  const name = textAt(data, 'name') ?? basename(folder);
  return { reason: 'fleet', file, line: 1, kind: 'Fleet bundle', name, text: repository.peek(file), inputs };
}

/** Terraform's releases, Fleet's bundles and jsonnet programs. Each is found by its name or a pattern, and none is evaluated. */
export const otherToolsIn = (repository: Repository): OtherTool[] =>
  repository.context.once(['other tools', repository.root], () =>
    repository.context.files
      .list(repository.root)
      .files.filter((name) => /(?:fleet\.ya?ml|\.(?:tf|tofu|json|jsonnet))$/.test(name) && !isHidden(name))
      .flatMap((name): OtherTool | OtherTool[] => {
        const file = `${repository.root}/${name}`;
        // Fleet's own Kubernetes objects are often saved under this name too.
        if (/\/fleet\.ya?ml$/.test(file))
          return /^kind:/m.test(repository.peek(file)) ? [] : fleetBundle(repository, file);
        if (/\.(?:tf|tofu)\.json$/.test(file)) return terraformJsonReleases(repository, file);
        if (/\.(?:tf|tofu)$/.test(file)) return terraformReleases(repository, file);
        return file.endsWith('.jsonnet')
          ? { reason: 'program', file, line: 1, kind: 'jsonnet', name: basename(file), text: '', inputs: [] }
          : [];
      }),
  );

/** A finding for each such tool that takes one of these physical paths or names `ours`, our values file, and may lay something over it. */
export function doubtsOfOtherTools(
  repository: Repository,
  paths: readonly string[],
  ours: string,
): Diagnostic[] {
  const ourName = ours.split('/').slice(-2).join('/');
  return otherToolsIn(repository)
    .filter(
      ({ inputs, text }) =>
        text.includes(ourName) || inputs.some((folder) => paths.some((path) => isWithin(path, folder))),
    )
    .filter(({ text }) => /^\s*(?:resource\b|(?:helm|kustomize|yaml):)/m.test(text))
    .map(({ kind, name, file, line }) =>
      unread(
        `the values and patches of the ${kind} ${name}`,
        'check by hand that they are those of the spec, and that nothing there overrides the generated tolerations',
        {
          file: showPath(file),
          line,
          column: 1,
        },
      ),
    );
}
