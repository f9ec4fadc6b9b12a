import { valuesOf, type Assignment } from '../kube/values.js';
import type { Files, Layout } from './layout.js';

export const emitValues = (layout: Layout, assignments: readonly Assignment[]): Files =>
  new Map([['values.yaml', layout.render('values.yaml', { values: valuesOf(assignments) })]]);
