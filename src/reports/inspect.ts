import { formatToleration } from '../kube/toleration.js';
import type { Format, InspectedWorkload, InspectReport } from './model.js';
import { renderReport } from './render.js';
import { workloadCell, type Cell } from './table.js';

const row = (workload: InspectedWorkload): Cell[] => [
  [workloadCell(workload), ...(workload.hooks.length > 0 ? [`  hook: ${workload.hooks.join(', ')}`] : [])],
  workload.paths.length > 0
    ? [...workload.paths, ...workload.fallbacks.map((path) => `  else ${path}`)]
    : '(none)',
  workload.tolerations.map(formatToleration),
];

export const renderInspect = (report: InspectReport, format: Format): string =>
  renderReport(
    report,
    () => ({
      columns: ['Workload', 'Values path', 'Has now'],
      rows: [
        ...report.workloads.map(row),
        ...report.settings.map(({ path, as }) => ['(pods made at run time)', `${path}, as ${as}`, '']),
      ],
    }),
    format,
  );
