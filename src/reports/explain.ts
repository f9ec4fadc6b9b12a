import { listed } from '../diagnostics/format.js';
import { FIELDS } from '../fields/index.js';
import type { ExplainedWorkload, ExplainReport } from './model.js';
import { type Cell, componentCell, renderer, type Renderer, workloadCell } from './table.js';

const POD_SPEC = /^(?:spec|(?:spec\.(?:jobTemplate\.spec\.)?)?template\.spec)\.tolerations$/;

function row(workload: ExplainedWorkload): Cell[] {
  const { path, checked, skipped, selectedBy, clusters } = workload;
  const lines = FIELDS.flatMap((field) => field.lines({ ...workload }));
  const name = checked
    ? [
        workloadCell(workload) + (skipped ? ' (skipped)' : ''),
        ...(POD_SPEC.test(path) ? [] : [`  at ${path}`]),
      ]
    : [`${workload.kind === null ? `values ${path}` : workloadCell(workload)} (not checked)`];
  const owner = [
    componentCell(workload),
    ...(selectedBy ? [`  by ${selectedBy}`] : []),
    ...(clusters[0] ? [`  in ${listed(clusters, 4)}`] : []),
  ];
  return [owner, name, lines.map(([entry]) => entry), lines.map(([, origin]) => origin)];
}

export const renderExplain: Renderer<ExplainReport> = renderer(
  ['Component', 'Workload', 'Toleration', 'From'],
  ({ workloads }) => workloads.map(row),
);
