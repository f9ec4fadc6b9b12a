import { FIELDS } from '../fields/index.js';
import { TOLERATE_EVERYTHING } from '../kube/toleration.js';
import { type Cursor, labelsOf } from './cursor.js';
import type { Definitions } from './definitions.js';
import type { Layer, ListChange, Match, Rule } from './model.js';
import type { TypedLayer, TypedRule } from './typed.js';

export const LAYER_KEYS = [...new Set(FIELDS.flatMap(({ keys }) => keys)), 'skip'];

export const DEFAULT_LAYER: Layer = {
  name: 'the default',
  additions: [{ tolerations: [TOLERATE_EVERYTHING] }],
  isDefault: true,
};

export const hasLayerKey = (typed: TypedLayer): boolean => LAYER_KEYS.some((key) => key in typed);

export function readLayer(name: string, typed: TypedLayer, cursor: Cursor, definitions: Definitions): Layer {
  const { tolerations, ...settings } = Object.fromEntries(
    FIELDS.map((field) => [field.name, field.read?.({ ...typed }, cursor, definitions)]),
  );
  return {
    name,
    ...(tolerations as ListChange),
    settings,
    ...(typed.skip !== undefined && { skip: typed.skip }),
  };
}

export const readMatch = ({ labels, ...globs }: TypedRule['match'] = {}): Match => ({
  ...globs,
  ...(labels && { labels: labelsOf(labels) }),
});

export function readRule(typed: TypedRule, cursor: Cursor, definitions: Definitions): Rule {
  return {
    match: readMatch(typed.match),
    layer: readLayer('a workload rule', typed, cursor, definitions),
    at: cursor.in('match').at,
  };
}
