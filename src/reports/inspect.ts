import { formatToleration } from '../kube/toleration.js';
import type { InspectedWorkload, InspectReport } from './model.js';
import { type Cell, renderer, type Renderer, workloadCell } from './table.js';

const row = (workload: InspectedWorkload): Cell[] => [
  [workloadCell(workload), ...(workload.hooks.length > 0 ? [`  hook: ${workload.hooks.join(', ')}`] : [])],
  workload.paths.length > 0
    ? [...workload.paths, ...workload.fallbacks.map((path) => `  else ${path}`)]
    : '(none)',
  workload.tolerations.map(formatToleration),
];

export const renderInspect: Renderer<InspectReport> = renderer(
  ['Workload', 'Values path', 'Has now'],
  (report) => [
    ...report.workloads.map(row),
    ...report.settings.map(({ path, as }) => ['(pods made at run time)', `${path}, as ${as}`, '']),
  ],
);
