import { FIELDS } from '../fields/index.js';
import { TOLERATE_EVERYTHING } from '../kube/toleration.js';
import { type Cursor, labelsOf } from './cursor.js';
import type { Definitions } from './definitions.js';
import type { Layer, ListChange, Match, Rule } from './model.js';
import type { TypedLayer, TypedRule, TypedSpec } from './typed.js';

export const LAYER_KEYS = [...new Set(FIELDS.flatMap(({ keys }) => keys)), 'skip'];

export const DEFAULT_LAYER: Layer = {
  name: 'the default',
  additions: [{ tolerations: [TOLERATE_EVERYTHING] }],
  isDefault: true,
};

/** Whether any part of a spec has a key of a layer. */
export function asksAnything(typed: TypedSpec): boolean {
  const places = [typed, ...Object.values(typed.environments ?? {})];
  const components = places.flatMap((place) => Object.values(place?.components ?? {}));
  const rules = components.flatMap((component) => component?.workloads ?? []);
  return [...places, ...components, ...rules].some((part) => part && LAYER_KEYS.some((key) => key in part));
}

export function readLayer(name: string, typed: TypedLayer, cursor: Cursor, definitions: Definitions): Layer {
  const { tolerations, ...settings } = Object.fromEntries(
    FIELDS.map((field) => [field.name, field.read?.(typed, cursor, definitions)]),
  );
  const { skip } = typed;
  return { name, ...(tolerations as ListChange), settings, ...(skip !== undefined && { skip }) };
}

export const readMatch = ({ labels, ...globs }: TypedRule['match'] = {}): Match => ({
  ...globs,
  ...(labels && { labels: labelsOf(labels) }),
});

export const readRule = (typed: TypedRule, cursor: Cursor, definitions: Definitions): Rule => ({
  match: readMatch(typed.match),
  layer: readLayer('a workload rule', typed, cursor, definitions),
  at: cursor.in('match').at,
});
