import { formatToleration, type Toleration } from '../kube/toleration.js';
import type { Report } from './model.js';
import { renderer, type Renderer } from './table.js';

export interface SetsReport extends Report<never> {
  sets: Record<string, Toleration[]>;
}

const spelled = (entry: Toleration): string => (entry.key ? formatToleration(entry) : '{operator: Exists}');

export const renderSets: Renderer<SetsReport> = renderer(['Set', 'Tolerations'], ({ sets }) =>
  Object.entries(sets).map(([name, list]) => [name, list.map(spelled)]),
);
