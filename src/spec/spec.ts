import { type Diagnostic, distinct, isError } from '../diagnostics/diagnostic.js';
import { type Data, isData, type Path } from '../kube/path.js';
import type { IsTyped, LocatedYaml } from '../yaml/located.js';
import { readAcceptance } from './accept.js';
import type { Mention, SourceKinds } from './component.js';
import { Cursor, labelsOf, type Named } from './cursor.js';
import { type PoolReader, readKind } from './definitions.js';
import { readDeploy } from './deploy.js';
import { inEnvironment } from './environment-paths.js';
import { type Environment, poolsOf, readEnvironments, readMentions } from './environments.js';
import { asksAnything, LAYER_KEYS } from './layer.js';
import type { Conditions, Mirror, Selector, Spec, Target } from './model.js';
import { checkSchema } from './schema-errors.js';
import { SELECT } from './select.js';
import { buildTarget } from './target.js';
import type { TypedSpec } from './typed.js';

export const SPEC_KEYS = [
  ...['apiVersion', 'output', 'templates', 'sets', 'pools', 'kinds', 'vars', 'components', 'environments'],
  ...['runTimePods', 'crds', 'mirrors', 'ignore', 'accept', 'deploy'],
  ...LAYER_KEYS,
];

/** Everything else is a string, so that `value: 1.10` and `version: 1.20` keep their zeros. */
export const isTypedInSpec: IsTyped = (path) =>
  path.some((step, index) => step === 'stubs' && path[index - 1] === 'helm') ||
  (/^(?:tolerationSeconds|skip|postRender|daemon)$/.test(String(path.at(-1))) &&
    !/^(?:labels|vars|nodeSelector)$/.test(String(path.at(-2))));

export const looksLikeSpec = (value: unknown): value is Data =>
  isData(value) && SPEC_KEYS.some((key) => key in value);

/** Such names are one folder on macOS and Windows. */
function checkLetterCase(names: Iterable<string>, cursor: Cursor): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const twin = seen.get(name.toLowerCase());
    const message = `"${name}" and "${twin}" differ only in letter case, so their folders would collide`;
    if (twin) cursor.fail('invalid-value', message, 'rename one of them', cursor.in(name).keyAt);
    seen.set(name.toLowerCase(), name);
  }
}

const isUrl = (text: string): boolean => /^(?:[a-z][a-z\d+.-]*:\/\/|git@)/i.test(text);

const readMirrors = (typed: Named<string> | undefined, cursor: Cursor): Mirror[] =>
  Object.entries(typed ?? {}).flatMap(([prefix, to]) => {
    if (!to) return [];
    const { path, at } = cursor.in(prefix).file(to.replace(/^file:\/\//, ''));
    return isUrl(to) && !to.startsWith('file:') ? { prefix, url: to, at } : { prefix, folder: path, at };
  });

/** The environments that a component is in. Mistakes in its layers are reported even if it is in none. */
function environmentsOf(component: string, base: Mention, all: readonly Environment[]): Environment[] {
  const named = new Map(all.flatMap((each) => (each.name === null ? [] : [[each.name, each]])));
  for (const { typed, cursor } of [base, ...all.flatMap(({ changes }) => changes?.get(component) ?? [])])
    cursor.in('environments').items(typed.environments, (name, at) => at.lookUp('environment', named, name));
  const present = all.filter(({ name, changes }) => {
    const limit = changes?.get(component)?.typed.environments || base.typed.environments;
    return name === null || !limit || [limit].flat().includes(name);
  });
  for (const { definitions, changes } of present.length > 0 ? present : all)
    for (const mention of [base, changes?.get(component)]) mention?.placing(definitions);
  return present;
}

const isSelector = ({ source }: Target): boolean => source.type === SELECT;

const asSelector = (target: Target, problems: Diagnostic[]): Selector => ({
  ...target,
  conditions: target.source.settings as Conditions[],
  problems,
});

/** The component that a path of the spec lies in. */
const componentAt = (path: Path): unknown =>
  path[0] === 'environments' ? path[3] : path[0] === 'components' && path[1];

/** Reads a parsed `tolerate.yaml`. Its problems are in the result's `diagnostics`. */
export function readSpec(
  yaml: LocatedYaml,
  file: string,
  folder: string,
  sources: SourceKinds,
  poolsIn?: PoolReader,
): Spec {
  const diagnostics: Diagnostic[] = yaml.duplicates.map(({ diagnostic }) => diagnostic);
  const cursor = new Cursor(yaml, diagnostics, folder);
  const broken = checkSchema(yaml.value as Data, cursor);
  const typed = yaml.value as TypedSpec;

  const components = readMentions(typed.components, cursor.in('components'), '', sources);
  const { all: environments, bare } = readEnvironments(typed, cursor, sources, poolsIn);
  const environmentNames = environments.flatMap(({ name }) => name ?? []);
  checkLetterCase(components.keys(), cursor.in('components'));
  checkLetterCase(environmentNames, cursor.in('environments'));
  for (const [name, change] of environments.flatMap(({ changes = [] }) => [...changes]))
    change.cursor.lookUp('component', components, name);

  const brokenComponents = new Set(broken.map(componentAt));
  const targetsIn = (all: readonly Environment[], [name, base]: [string, Mention]): Target[] =>
    environmentsOf(name, base, all).flatMap((environment) =>
      // What follows from broken keys, such as a missing source, would only be noise.
      brokenComponents.has(name) ? [] : (buildTarget(name, base, environment, sources) ?? []),
    );
  const targets = [...components].flatMap((each) => targetsIn(environments, each));
  const selectors = targets.filter(isSelector).map((each) => asSelector(each, []));
  // A cluster that has no environment gets what the top of the spec and the component say.
  const known = diagnostics.length;
  const outside = [...(environmentNames.length > 0 ? components : [])]
    .filter(([, base]) => base.source?.type === SELECT && !base.typed.environments)
    .flatMap((each) => targetsIn([bare()], each));
  const problems = diagnostics.splice(known).filter(isError);
  selectors.push(...outside.map((each) => asSelector(each, problems)));
  if (selectors[0] && !asksAnything(typed)) {
    const message = 'the spec has "select", and does not say what the selected pods should get';
    const fix =
      'list what the pods should get under "tolerations". To take out what tolerate added, write "tolerations: []". To tolerate every taint, write "use: [everything]"';
    cursor.fail('default-tolerates-everything', message, fix, selectors[0].at);
  }
  const deploy = broken.some((path) => path.includes('deploy')) ? [] : readDeploy(typed, cursor, sources);
  const output = cursor.in('output').file(typed.output ?? 'generated');
  const templates = typed.templates ? cursor.in('templates').file(typed.templates) : undefined;
  const crds = cursor.in('crds').items(typed.crds, (path, at) => at.file(path));
  // These are filled in where they are used.
  for (const each of [output, templates, ...crds])
    if (each) inEnvironment(each, environmentNames[0] ?? null, cursor);
  return {
    file,
    folder,
    output: output.path,
    ...(templates && { templates }),
    kinds: cursor.in('kinds').items(typed.kinds, readKind),
    crds,
    ignore: cursor.in('ignore').items(typed.ignore, (glob, { at }) => ({ glob, at })),
    accept: cursor.in('accept').items(typed.accept, readAcceptance),
    pools: poolsOf(environments, targets),
    vars: labelsOf(typed.vars),
    mirrors: readMirrors(typed.mirrors, cursor.in('mirrors')),
    environments: environmentNames,
    environmentsAt: new Map(environmentNames.map((name) => [name, cursor.in('environments', name).keyAt])),
    targets: targets.filter((each) => !isSelector(each)),
    selectors: [...components.keys()].flatMap((name) =>
      selectors.filter(({ component }) => component === name),
    ),
    deploy,
    // A layer is read for each environment, and a pool for each field.
    diagnostics: distinct(diagnostics),
  };
}
