import type { Component, Helm, Rule, Spec } from './schema-type.js';

// The spec as typed. A part that breaks the schema has been reported, and is undefined even where it is required.

export type TypedSpec = Spec;

export type TypedRule = Rule;

export type TypedLayer = Omit<Rule, 'match'>;

export type TypedHelm = Exclude<Helm, string>;

/** Without the keys of other sources than Helm, which are looked up by the name of each source. */
export type TypedComponent = Pick<
  NonNullable<Component>,
  keyof TypedLayer | 'helm' | 'output' | 'emit' | 'via' | 'runTimePods' | 'environments' | 'workloads'
>;

export const GLOB_KEYS = ['path', 'namespace', 'name', 'kind', 'cluster'] as const;
