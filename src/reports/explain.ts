import { formatToleration } from '../kube/toleration.js';
import type { ExplainedWorkload, ExplainReport, Format } from './model.js';
import { renderReport } from './render.js';
import { componentCell, workloadCell, type Cell } from './table.js';

const POD_SPEC = /^(?:spec|(?:spec\.(?:jobTemplate\.spec\.)?)?template\.spec)\.tolerations$/;

function row(workload: ExplainedWorkload): Cell[] {
  const { path, checked, skipped, tolerations, origins, removed, nodeSelector, pool } = workload;
  const selector = Object.entries(nodeSelector).map(([key, value]) => `${key}=${value}`);
  const lines = [
    ...tolerations.map((toleration, index) => [formatToleration(toleration), origins[index] ?? '']),
    ...(tolerations.length === 0 ? [['(none)', '']] : []),
    ...removed.map((toleration) => [`(${formatToleration(toleration)})`, 'removed']),
    ...(pool === null ? [] : [[`nodeSelector ${selector.join(', ')}`, `runOn ${pool}`]]),
  ];
  const name = checked
    ? [
        workloadCell(workload) + (skipped ? ' (skipped)' : ''),
        ...(POD_SPEC.test(path) ? [] : [`  at ${path}`]),
      ]
    : [`${workload.kind === null ? `values ${path}` : workloadCell(workload)} (not checked)`];
  return [
    componentCell(workload),
    name,
    lines.map(([entry = '']) => entry),
    lines.map(([, origin = '']) => origin),
  ];
}

export const renderExplain = (report: ExplainReport, format: Format): string =>
  renderReport(
    report,
    () => ({ columns: ['Component', 'Workload', 'Toleration', 'From'], rows: report.workloads.map(row) }),
    format,
  );
