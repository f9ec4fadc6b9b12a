import { asDoubt, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { type Data, formatPath, type Path } from '../kube/path.js';
import type { Toleration } from '../kube/toleration.js';
import type { Assignment, Spelling } from '../kube/values.js';
import { describe, type Slot, type Workload } from '../kube/workload.js';
import type { Cursor } from '../spec/cursor.js';
import type { Definitions } from '../spec/definitions.js';
import type { Layer } from '../spec/model.js';
import type { TypedLayer } from '../spec/typed.js';

/** What one field of one pod spec should hold. */
export interface FieldPlan<Value = unknown> {
  wanted: Value;
  changed: boolean;
}

/** One pod spec, and all that the spec says of it. */
export interface Request {
  workload: Workload;
  slot: Slot;
  layers: readonly Layer[];
  /** The layers that may keep it off a node. For a DaemonSet, those are only rules that single it out. */
  pinning: readonly Layer[];
  /** The plans of the fields that are listed earlier. */
  earlier: Record<string, FieldPlan>;
  /** Where the workload stands, or else its component. */
  at?: Position;
  findings: Diagnostic[];
}

/** One way in which a rendered pod is not what the plan wants. */
export interface Difference {
  code:
    'missing' | 'lost' | 'not-removed' | 'doubled' | 'unwanted' | 'misordered' | 'malformed' | 'not-rendered';
  /** Reads on from the workload's name. */
  text: string;
}

const WORDING = {
  lost: (what: string) => `lost ${what}`,
  missing: (what: string) => `lacks ${what}`,
  doubled: (what: string) => `has ${what} twice`,
  'not-removed': (what: string) => `kept ${what}, which should be gone`,
  unwanted: (what: string) => `has ${what}, which the spec does not ask for`,
};

export const difference = (code: keyof typeof WORDING, what: string): Difference => ({
  code,
  text: WORDING[code](what),
});

/** A toleration, or a part of another field as `{key, value}`: a chart's values are chosen alike for all. */
export type Item = Toleration;

/** The place in a chart's values for which a value is spelled. */
export interface Destination {
  path?: Path;
  /** What its pods have and must lose. */
  gone?: readonly Item[];
  /** What they have besides the new value, and keep. */
  staying?: readonly Item[];
}

/** How a field is found in a chart. */
export interface Probing<Value, Plan> {
  /** What charts call it in their values. */
  names: RegExp;
  /** Whether the field may take the place of what the values hold. */
  mayReplace(present: unknown): boolean;
  items(value: Value): Item[];
  /** The items of `present` that a new value pushes out. Helm merges maps, so it pushes out none of theirs. */
  replaced(present: unknown): Item[];
  /** A value adds to what is there, and must name what is to go. */
  isMerged?: true;
  /** A pod holds one item, and keeps its own until it gets the one that it wants. */
  isSingle?: true;
  /** What the pod asked for but does not need. */
  optional?(plan: Plan): Item[];
  marker(key: string): Item;
  spell(items: readonly Item[], as: Spelling, destination?: Destination): unknown;
}

/** A field of a pod spec that tolerate sets. */
export interface Field<Value = unknown, Plan extends FieldPlan<Value> = FieldPlan<Value>> {
  /** Its key in a pod spec. */
  name: string;
  /** Custom resources give this name other shapes too, so it is only where the table of kinds says. */
  needsPath?: true;
  /** Completes "make it ...". */
  shape: string;
  isValue(value: unknown): boolean;
  /** What the pod has, where `held` is null if the field is absent. */
  valueOf(held: Value | null, slot?: Slot): Value;

  /** Its keys in a layer of the spec. */
  keys: readonly string[];
  /** What those keys say. `settingsOf` gives it back. */
  read?(typed: TypedLayer, cursor: Cursor, definitions: Definitions): unknown;

  plan(request: Request, had: Value): Plan;
  /** What to set beside a declared path of tolerations, where there is no chart to ask. */
  planUnseen?(layers: readonly Layer[], places: readonly Assignment[], findings: Diagnostic[]): Assignment[];
  compare(plan: Plan, had: Value, actual: Value): Difference[];
  probing: Probing<Value, Plan>;

  /** Its part of a row of `explain`. */
  explain(plan: Plan): Data;
  /** That part in a table: each thing that the pod gets, and where it comes from. */
  lines(row: Data): [what: string, origin: string][];
}

export const valueIn = <Value>(slot: Slot, field: Pick<Field<Value>, 'name' | 'valueOf'>): Value =>
  field.valueOf((slot.fields[field.name]?.value ?? null) as Value | null, slot);

/** What each layer that speaks of a field says, in order. */
export const settingsOf = <Setting>(layers: readonly Layer[], name: string): Setting[] =>
  layers.flatMap(({ settings }) => (settings?.[name] === undefined ? [] : [settings[name] as Setting]));

export const namesOfPlaces = (places: readonly Assignment[]): string =>
  places.map(({ path }) => formatPath(path)).join(', ');

export const lacksPlaceFor = (name: string): string =>
  `tolerate does not know where this kind keeps its ${name}`;

/** Marks a finding as one that keeps a single workload from being proved. */
export const doubtAbout = (workload: Workload, finding: Diagnostic, doubt?: string): Diagnostic => ({
  ...asDoubt(finding, doubt),
  workload: describe(workload),
});
