import { basename, dirname, join, resolve } from 'node:path';
import { loadValues, scalarPathsOf } from '../../charts/values.js';
import { type Position, startOf } from '../../diagnostics/diagnostic.js';
import { badInput, collecting, InputError } from '../../diagnostics/failure.js';
import { physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { notFound, readBytes } from '../../io/read.js';
import { groupsOf } from '../../kube/memo.js';
import { type Data, dataAt, getAt, isData, listAt, type Path, textAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import type { Deployer } from '../../repo/deployer.js';
import { Repository } from '../../repo/repository.js';
import type { FileReference } from '../../spec/model.js';

/** One instance of a resource, as it will be after the apply. */
export interface PlannedResource {
  address: string;
  type: string;
  /** What is sensitive is null here, but for the shape of a release's values. */
  values: Data;
  /** Whether a part of it, or one that holds that, is known only at the apply or is sensitive. */
  isHidden(...path: Path): boolean;
  /** For each of a release's `values` that is sensitive, the paths of its scalars. Absent where it has a list. */
  secretKeys: ReadonlyMap<number, Path[]>;
  /** The folder from which its paths start. */
  root: string;
  at: Position;
}

export interface Plan {
  resources: PlannedResource[];
  reads: NonNullable<Deployer['reads']>;
}

const MAKE_PLAN = 'terraform plan -out=plan && terraform show -json plan >plan.json';
const BEARS_ON_CLUSTER = /^(?:helm_release$|aws_eks_addon$|kubernetes_|kubectl_manifest$)/;

/** No message quotes the file, which holds secrets. */
function parse(file: FileReference, { files }: Context): Data {
  const refuse = (cause: string, fix = `make one with "${MAKE_PLAN}", or the same with tofu`): InputError =>
    badInput('wrong-source', `${showPath(file.path)} ${cause}`, fix, file.at);
  if (!files.kindOf(file.path))
    throw new InputError(notFound(file, `make it with "${MAKE_PLAN}", or the same with tofu`));
  files.dependOn(file.path);
  const bytes = readBytes(file);
  if (bytes.subarray(0, 2).toString() === 'PK')
    throw refuse('is a binary plan', `convert it with "terraform show -json ${basename(file.path)}"`);
  let plan: Data;
  try {
    plan = dataAt(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    throw refuse('is not one JSON document in UTF-8');
  }
  const version = textAt(plan, 'format_version');
  if (!plan.planned_values)
    throw refuse((plan.values ?? plan.lineage) ? 'is a state, and not a plan' : 'is not a plan');
  if (!/^[01]\./.test(version ?? ''))
    throw refuse(`has the format ${version}, and tolerate reads 1.x`, 'upgrade tolerate');
  if (plan.errored === true)
    throw refuse('is a plan that has failed', 'fix the errors of "terraform plan", and make it again');
  return plan;
}

const hasMark = (marks: unknown): boolean =>
  marks === true || (typeof marks === 'object' && Object.values(marks ?? {}).some(hasMark));

const withoutMarked = (value: unknown, marks: unknown): unknown => {
  if (marks === true) return null;
  if (Array.isArray(value)) return value.map((each, index) => withoutMarked(each, getAt(marks, [index])));
  return isData(value)
    ? Object.fromEntries(
        Object.entries(value).map(([key, each]) => [key, withoutMarked(each, getAt(marks, [key]))]),
      )
    : value;
};

function resourceIn(change: Data, root: string, at: Position): PlannedResource {
  const { after, after_unknown: unknown, after_sensitive: sensitive } = dataAt(change, 'change');
  const values = dataAt(withoutMarked(after, sensitive));
  // A provider marks such a block as a whole, though its name is in the configuration for all to see.
  const namesIn = (key: string): Data[] =>
    listAt(after, key).map((each) => ({ name: getAt(each, ['name']) }));
  if (getAt(after, ['set_sensitive'])) values.set_sensitive = namesIn('set_sensitive');
  if (values.set === null && sensitive) values.set = namesIn('set');
  const secretKeys = new Map<number, Path[]>();
  for (const [index, text] of listAt(after, 'values').entries()) {
    if (typeof text !== 'string' || textAt(values, 'values', index) !== undefined) continue;
    const paths = scalarPathsOf(collecting([], () => loadValues([{ name: '', text }])));
    if (paths) secretKeys.set(index, paths);
  }
  if (values.values === null) values.values = listAt(after, 'values').map(() => null);
  const isHidden = (...path: Path): boolean =>
    [unknown, sensitive].some(
      (marks) => hasMark(getAt(marks, path)) || path.some((_, depth) => getAt(marks, path, depth) === true),
    );
  return {
    address: String(change.address),
    type: String(change.type),
    values,
    isHidden,
    secretKeys,
    root,
    at,
  };
}

/** The plan does not say where it was made. That is the nearest folder which has the blocks of its root module. */
function rootOf(module: Data, file: string, repository: Repository): string {
  const { files } = repository.context;
  const names = [
    ...listAt(module, 'resources').map((each) => textAt(each, 'name')),
    ...Object.keys(dataAt(module, 'module_calls')),
  ];
  const sources = files
    .list(repository.root)
    .files.filter((name) => /\.(?:tf|tofu)(?:\.json)?$/.test(name))
    .map((name) => join(repository.root, name));
  const folders = [...groupsOf(sources, dirname)].flatMap(([folder, own]) => {
    const words = new Set(own.flatMap((each) => repository.peek(each).match(/[\w-]+/g) ?? []));
    return names.every((name) => words.has(name ?? '')) ? folder : [];
  });
  const nearness = (folder: string): number =>
    1000 * repository.nearness(join(folder, 'any'), dirname(file)) - folder.length;
  return folders.sort((a, b) => nearness(b) - nearness(a))[0] ?? dirname(file);
}

/** The blocks of a module that a plan stands for. With `-target` it has no instance of the others. */
function blocksOf(module: Data, folder: string, planned: ReadonlySet<string>): string[] {
  const own = listAt(module, 'resources').map((each) => dataAt(each));
  const isCounted = (block: Data): boolean => Boolean(block.count_expression ?? block.for_each_expression);
  return [
    ...own
      .filter((each) => isCounted(each) || planned.has(`${each.type}.${each.name}`))
      .map(({ type, name }) => join(folder, `${type}.${name}`)),
    ...Object.entries(dataAt(module, 'module_calls')).flatMap(([name, call]) => [
      join(folder, `module.${name}`),
      ...blocksOf(dataAt(call, 'module'), resolve(folder, textAt(call, 'source') ?? ''), planned),
    ]),
  ];
}

/** Only what bears on a cluster is kept. */
export const readPlan = (file: FileReference, repository: Repository): Plan =>
  repository.context.lasting(['plan', file.path], () => {
    const plan = parse(file, repository.context);
    const module = dataAt(plan, 'configuration', 'root_module');
    const root = rootOf(module, physicalPath(file.path), repository);
    const changes = listAt(plan, 'resource_changes')
      .filter(isData)
      .filter(({ mode, deposed }) => mode === 'managed' && !deposed);
    const planned = new Set(changes.map(({ type, name }) => `${type}.${name}`));
    const blocks = new Set(blocksOf(module, root, planned));
    return {
      resources: changes
        .filter((each) => BEARS_ON_CLUSTER.test(String(each.type)) && getAt(each, ['change', 'after']))
        .map((each) => resourceIn(each, root, startOf(showPath(file.path)))),
      reads: (folder, type, name) => blocks.has(join(folder, `${type}.${name}`)),
    };
  });

/** Data in HCL, where nothing in a string may start a template. */
export const asHcl = (value: unknown): string =>
  JSON.stringify(value).replace(/[$%]\{/g, (sign) => sign[0] + sign);

/** How HCL in the root module names a file of ours. */
export const fileCall = ({ root }: PlannedResource, file: string): string =>
  `file("\${path.root}/${asHcl(wayFrom(root, file)).slice(1, -1)}")`;
