import { formatToleration, type Toleration } from '../kube/toleration.js';
import type { Format, Report } from './model.js';
import { renderReport } from './render.js';

export interface SetsReport extends Report<never> {
  sets: Record<string, Toleration[]>;
}

export const renderSets = (report: SetsReport, format: Format): string =>
  renderReport(
    report,
    () => ({
      columns: ['Set', 'Tolerations'],
      rows: Object.entries(report.sets).map(([name, list]) => [
        name,
        list.map((entry) => (entry.key ? formatToleration(entry) : '{operator: Exists}')),
      ]),
    }),
    format,
  );
