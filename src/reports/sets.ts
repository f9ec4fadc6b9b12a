import { formatToleration, type Toleration } from '../kube/toleration.js';
import type { Report } from './model.js';
import { renderer } from './table.js';

export interface SetsReport extends Report<never> {
  sets: Record<string, Toleration[]>;
}

const spelled = (entry: Toleration): string => (entry.key ? formatToleration(entry) : '{operator: Exists}');

export const renderSets = renderer(['Set', 'Tolerations'], ({ sets }: SetsReport) =>
  Object.entries(sets).map(([name, list]) => [name, list.map(spelled)]),
);
