import { basename, dirname, resolve } from 'node:path';
import { type Diagnostic, type Position, startOf } from '../diagnostics/diagnostic.js';
import { isWithin, showPath } from '../io/paths.js';
import { isHidden } from '../io/walk.js';
import { dataAt, textAt } from '../kube/path.js';
import { unread } from './field-table.js';
import { chartsIn } from './holders.js';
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
  text?: string;
  /** The folders that it may take its chart or its objects from. */
  inputs?: string[];
  /** The names of the charts that it installs. Null where that may be any. */
  charts?: string[] | null;
}

export const positionOf = ({ file, line }: OtherTool): Position => ({ ...startOf(showPath(file)), line });

const DEPLOYING_TYPE =
  /helm_release|kubectl_manifest|kustomization_resource|aws_eks_addon|kubernetes_(?:manifest|(?:deployment|daemon_?set|stateful_set|(?:cron_)?job|pod|replication_controller)(?:_v1)?)\b/;

/** A module from elsewhere that seems to install something. The files of a local one are read by themselves. */
const INSTALLS = /^\s*source\s*=\s*"(?!\.)(?:[^"]*(?:addon|helm)|[^]*\b(?:cluster_)?addons\s*=)/m;

/** A block ends at the first brace in the first column, as `terraform fmt` writes it. */
const BLOCK = new RegExp(
  String.raw`^[ \t]*(?:resource\s+"?(${DEPLOYING_TYPE.source})"?|module)\s+"?([\w-]+)"?\s*\{[\s\S]*?(?=^\}|^\s*resource\s|(?![\s\S]))`,
  'gm',
);

/** Reads either syntax. `rest` is the text whose strings may name its files, since data sources feed it. */
function terraformResource(block: Omit<OtherTool, 'reason'> & { text: string }, rest: string): OtherTool {
  const { file, kind, text } = block;
  const plain = (each: string): string => each.replace(/\$\{path\.\w+\}\/?/g, '');
  const [chart, from = '.'] = ['chart', 'repository'].map(
    (key) => new RegExp(`(?:^\\s*${key}\\s*=|"${key}":)\\s*"([^"$]*)"`, 'm').exec(plain(text))?.[1],
  );
  const tool: OtherTool = { ...block, reason: 'terraform' };
  if (kind === 'helm_release') {
    const isRemote = from !== '.' || chart?.includes('://');
    const inputs = chart && !from.includes('://') ? [resolve(dirname(file), from, chart)] : [];
    return { ...tool, inputs, charts: chart ? (isRemote ? [chart] : []) : null };
  }
  if (!/manifest|kustomization/.test(kind)) return tool;
  const paths = [
    ...plain(rest).matchAll(/(?:(?:file|fileset)\(|(?:path|pattern)"?\s*[=:])\s*\\?"([^"$*\\]+)/g),
  ];
  return { ...tool, inputs: paths.map(([, path = '']) => resolve(dirname(file), path)) };
}

function terraformResources(repository: Repository, file: string): OtherTool[] {
  const whole = repository.peek(file);
  const inComment = [...whole.matchAll(/^[ \t]*\/\*[\s\S]*?\*\//gm)];
  return [...whole.matchAll(BLOCK)]
    .filter(
      ({ index }) => !inComment.some((each) => each.index < index && index < each.index + each[0].length),
    )
    .filter(([text, kind]) => kind ?? INSTALLS.test(text))
    .map(({ 0: text, 1: kind = 'module', 2: name = '', index }) =>
      terraformResource({ file, line: whole.slice(0, index).split('\n').length, kind, name, text }, whole),
    );
}

const terraformJsonResources = (repository: Repository, file: string): OtherTool[] =>
  [repository.mapIn(file)?.resource ?? []]
    .flat()
    .flatMap((resources) => Object.entries(dataAt(resources)))
    .flatMap(([kind, named]) =>
      (DEPLOYING_TYPE.test(kind) ? [named].flat() : [])
        .flatMap((each) => Object.entries(dataAt(each)))
        .map(([name, body]) =>
          terraformResource({ file, line: 1, kind, name, text: JSON.stringify(body) }, repository.peek(file)),
        ),
    );

/** The objects of kinds that no source reads, and that install a chart. */
const installersIn = (repository: Repository): OtherTool[] =>
  repository.context.once(['installers', repository.root], () =>
    repository.strangers(/chart(?:name)?"?:/i).flatMap(({ kind, name, object, origin, at }) => {
      const charts = chartsIn(object);
      const tool = { file: origin?.path ?? '', line: at?.line ?? 1, kind, name: name ?? '' };
      return charts.length > 0 ? { ...tool, reason: 'installer', charts } : [];
    }),
  );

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
        if (/\.(?:tf|tofu)\.json$/.test(file)) return terraformJsonResources(repository, file);
        if (/\.(?:tf|tofu)$/.test(file)) return terraformResources(repository, file);
        return file.endsWith('.jsonnet')
          ? { reason: 'program', file, line: 1, kind: 'jsonnet', name: basename(file) }
          : [];
      }),
  );

/**
 * A finding for each such tool that may lay something over a source: it takes one of these physical paths, names
 * `ours`, our values file, or may install the chart of that name.
 */
export function doubtsOfOtherTools(
  repository: Repository,
  paths: readonly string[],
  ours: string,
  chart?: string,
): Diagnostic[] {
  const ourName = ours.split('/').slice(-2).join('/');
  const installs = ({ charts }: OtherTool): boolean =>
    chart !== undefined && (charts === null || (charts ?? []).some((each) => basename(each) === chart));
  const takes = ({ text, inputs = [] }: OtherTool): boolean =>
    text?.includes(ourName) || inputs.some((folder) => paths.some((path) => isWithin(path, folder)));
  const byHand =
    'check by hand that it uses the values files of the spec, and does not override the generated tolerations';
  const fixFor = ({ reason, kind, name }: OtherTool): string =>
    reason === 'terraform'
      ? `make the JSON of a plan the source of this component, as in terraform: {path: plan.json, name: ${kind}.${name}}\nOr ${byHand}`
      : byHand;
  return [...otherToolsIn(repository), ...(chart === undefined ? [] : installersIn(repository))]
    .filter((each) => installs(each) || takes(each))
    .filter(({ reason, text = '' }) => reason !== 'fleet' || /^\s*(?:helm|kustomize|yaml):/m.test(text))
    .map((each) =>
      unread(`the values and patches of the ${each.kind} ${each.name}`, fixFor(each), positionOf(each)),
    );
}
