export { audit, type AuditOptions } from './commands/audit.js';
export { diff, type DiffOptions } from './commands/diff.js';
export { explain } from './commands/explain.js';
export {
  generate,
  type GeneratedFile,
  type GenerateOptions,
  type GenerateResult,
} from './commands/generate.js';
export type { WiringStep } from './commands/generate/user-files.js';
export { inspect, type InspectOptions } from './commands/inspect.js';
export type { Progress, SpecOptions } from './commands/run.js';
export * from './commands/inject.js';
export * from './commands/schedule.js';
export * from './commands/init.js';
export { sets } from './commands/sets.js';
export * from './commands/render.js';
export type { RenderedComponent } from './commands/render/bundles.js';
export { verify, type VerifyOptions } from './commands/verify.js';

export type { Diagnostic, Position } from './diagnostics/diagnostic.js';
export { InputError, TolerateError, ToolError } from './diagnostics/failure.js';
export { formatDiagnostic } from './diagnostics/format.js';
export { writeHelmPlugin as helmPlugin } from './io/helm-plugin.js';
export type { Effect, PodPlacement } from './kube/effect.js';
export type { Labels, Taint, Toleration } from './kube/toleration.js';
export type { Verdict } from './plan/schedule/matrix.js';
export type { Spec } from './spec/schema-type.js';

export { renderAudit } from './reports/audit.js';
export { renderDiff } from './reports/changes.js';
export { renderExplain } from './reports/explain.js';
export { renderInspect } from './reports/inspect.js';
export type * from './reports/model.js';
export type * from './reports/schedule/model.js';
export { renderSchedule } from './reports/schedule/render.js';
export { renderSets, type SetsReport } from './reports/sets.js';
export { renderVerify } from './reports/verify.js';
