import { basename, resolve } from 'node:path';
import { readMention, type SourceKinds } from './component.js';
import { Cursor } from './cursor.js';
import { pathIn } from './environment-paths.js';
import type { Target } from './model.js';
import type { Deploy } from './schema-type.js';
import { buildTarget } from './target.js';
import type { TypedComponent, TypedSpec } from './typed.js';

/** Reads the keys of a component that stand by themselves, with no layers around them. */
export function targetOfKeys(
  { component, environment: name }: Pick<Target, 'component' | 'environment'>,
  typed: TypedComponent,
  cursor: Cursor,
  sources: SourceKinds,
): Target | undefined {
  const environment = { name, layers: [], definitions: { sets: new Map(), pools: new Map() } };
  return buildTarget(component, readMention('', typed, cursor, sources), environment, sources);
}

/** The entries at the top of the spec count for every environment. */
export function readDeploy(typed: TypedSpec, cursor: Cursor, sources: SourceKinds): Target[] {
  const entriesOf = (environment: string | null, entries: Deploy | undefined, list: Cursor): Target[] =>
    list.items(entries, (entry, item) => {
      const chart = typeof entry.helm === 'string' ? entry.helm : entry.helm?.chart;
      if (Object.values(entry).filter(Boolean).length !== 1 || (entry.helm && !chart)) {
        const message = 'an entry of deploy names exactly one kustomization, chart, plan or set of manifests';
        const fix =
          'write {kustomize: DIR}, {manifests: PATHS}, {terraform: PLAN} or {helm: {chart: DIR, values: FILES}}, each in an entry of its own';
        return item.fail('missing-key', message, fix);
      }
      const folder = basename(resolve(item.folder, pathIn(chart ?? '', environment))).toLowerCase();
      const component = folder.match(/[a-z\d]+/g)?.join('-') ?? 'release';
      const target = targetOfKeys({ component, environment }, entry, item, sources);
      return target && { ...target, at: item.at };
    });
  const named = Object.entries(typed.environments ?? {});
  if (named.length === 0) return entriesOf(null, typed.deploy, cursor.in('deploy'));
  return named.flatMap(([name, own]) => [
    ...entriesOf(name, typed.deploy, cursor.in('deploy')),
    ...entriesOf(name, own?.deploy, cursor.in('environments', name, 'deploy')),
  ]);
}
