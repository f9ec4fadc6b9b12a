import { resolve } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { isData, type Data, type Path } from '../kube/path.js';
import type { IsTyped, LocatedYaml } from '../yaml/located.js';
import { readMention, type Mention } from './component.js';
import { Cursor, labelsOf } from './cursor.js';
import { readDefinitions, readKind, type Definitions } from './definitions.js';
import { DEFAULT_LAYER, hasLayerKey, LAYER_KEYS, lookUp, readLayer } from './layer.js';
import type { Layer, SourceKind, Spec, Target } from './model.js';
import { checkSchema } from './schema-errors.js';
import { buildTarget } from './target.js';
import type { Named, TypedComponent, TypedSpec } from './typed.js';

export const SPEC_KEYS = [
  ...['apiVersion', 'output', 'templates', 'sets', 'pools', 'kinds', 'vars', 'components', 'environments'],
  'runTimePods',
  ...LAYER_KEYS,
];

/** Everything else is a string, so that `value: 1.10` and `version: 1.20` keep their zeros. */
export const isTypedInSpec: IsTyped = (path) =>
  path.some((step, index) => step === 'stubs' && path[index - 1] === 'helm') ||
  (/^(?:tolerationSeconds|skip|postRender)$/.test(String(path.at(-1))) &&
    !/^(?:labels|vars)$/.test(String(path.at(-2))));

export const looksLikeSpec = (value: unknown): value is Data =>
  isData(value) && SPEC_KEYS.some((key) => key in value);

interface Environment {
  name: string | null;
  layers: Layer[];
  hasLayerKey: boolean;
  changes: Map<string, Mention>;
}

function readMentions(
  typed: Named<TypedComponent> | undefined,
  cursor: Cursor,
  suffix: string,
  definitions: Definitions,
): Map<string, Mention> {
  const mentions = Object.entries(typed ?? {}).map(
    ([name, each]) =>
      [name, readMention(`component ${name}${suffix}`, each ?? {}, cursor.in(name), definitions)] as const,
  );
  return new Map(mentions);
}

function readEnvironments(typed: TypedSpec, cursor: Cursor, definitions: Definitions): Environment[] {
  const top = readLayer('the spec', typed, cursor, definitions);
  const environments = Object.entries(typed.environments ?? {}).map(([name, each]) => {
    const at = cursor.in('environments', name);
    return {
      name,
      layers: [top, readLayer(`environment ${name}`, each ?? {}, at, definitions)],
      hasLayerKey: hasLayerKey(typed) || hasLayerKey(each ?? {}),
      changes: readMentions(each?.components, at.in('components'), ` in ${name}`, definitions),
    };
  });
  const only = { name: null, layers: [top], hasLayerKey: hasLayerKey(typed), changes: new Map() };
  return environments.length > 0 ? environments : [only];
}

/** Such names are one folder on macOS and Windows. */
function checkLetterCase(names: Iterable<string>, cursor: Cursor): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const twin = seen.get(name.toLowerCase());
    const message = `"${name}" and "${twin}" differ only in letter case, so their folders would collide`;
    if (twin) cursor.fail('case-collision', message, 'rename one of them', cursor.in(name).keyAt);
    seen.set(name.toLowerCase(), name);
  }
}

function targetsOf(
  component: string,
  base: Mention,
  environments: Map<string, Environment>,
  sources: readonly SourceKind[],
): Target[] {
  const all = [...environments.values()];
  const named = all[0]?.name === null ? new Map<string, Environment>() : environments;
  for (const mention of [base, ...all.map(({ changes }) => changes.get(component))]) {
    for (const { name, cursor } of mention?.environments ?? []) lookUp('environment', named, name, cursor);
  }
  const present = all.filter(({ name, changes }) => {
    const limit = changes.get(component)?.environments ?? base.environments;
    return name === null || !limit || limit.some((each) => each.name === name);
  });
  const getsDefault =
    !base.hasLayerKey &&
    present.every((each) => !each.hasLayerKey && !each.changes.get(component)?.hasLayerKey);
  return present.flatMap(({ name, layers, changes }) => {
    const outer = getsDefault ? [DEFAULT_LAYER] : layers;
    return buildTarget({ component, environment: name }, outer, base, changes.get(component), sources) ?? [];
  });
}

/** The component that a path of the spec lies in. */
const componentAt = (path: Path): unknown =>
  path[0] === 'environments' ? path[3] : path[0] === 'components' && path[1];

/** Reads a parsed `tolerate.yaml`. Its problems are in the result's `diagnostics`. */
export function readSpec(
  yaml: LocatedYaml,
  file: string,
  folder: string,
  sources: readonly SourceKind[],
): Spec {
  const diagnostics: Diagnostic[] = yaml.duplicates.map(({ diagnostic }) => diagnostic);
  const cursor = new Cursor(yaml, diagnostics, folder);
  const broken = checkSchema(yaml.value as Data, cursor);
  const typed = yaml.value as TypedSpec;

  const definitions = { ...readDefinitions(typed, cursor), sources };
  const components = readMentions(typed.components, cursor.in('components'), '', definitions);
  const environments = readEnvironments(typed, cursor, definitions);
  const environmentNames = environments.flatMap(({ name }) => name ?? []);
  checkLetterCase(components.keys(), cursor.in('components'));
  checkLetterCase(environmentNames, cursor.in('environments'));
  for (const [name, change] of environments.flatMap(({ changes }) => [...changes])) {
    lookUp('component', components, name, change.cursor);
  }

  // What follows from a component's broken keys, such as a missing source, would only be noise.
  const brokenComponents = new Set(broken.map(componentAt));
  const byName = new Map(environments.map((environment) => [environment.name ?? '', environment]));
  const targets = [...components]
    .filter(([name]) => !brokenComponents.has(name))
    .flatMap(([name, base]) => targetsOf(name, { runTimePods: typed.runTimePods, ...base }, byName, sources));
  return {
    file,
    folder,
    output: resolve(folder, typed.output ?? 'generated'),
    ...(typed.templates && { templates: cursor.in('templates').file(typed.templates) }),
    kinds: cursor.in('kinds').items(typed.kinds, readKind),
    sets: definitions.sets,
    pools: [...definitions.pools.values()],
    vars: labelsOf(typed.vars),
    environments: environmentNames,
    targets,
    diagnostics,
  };
}
