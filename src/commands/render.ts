import { join, resolve } from 'node:path';
import { type Diagnostic, distinct, error, notice, warning } from '../diagnostics/diagnostic.js';
import { InputError, throwOnErrors } from '../diagnostics/failure.js';
import { withoutControls } from '../diagnostics/format.js';
import type { Files } from '../io/files.js';
import { physicalPath, showPath } from '../io/paths.js';
import { isRegularFile, readTextIfPresent } from '../io/read.js';
import { applyChanges, type FileChange } from '../io/writer.js';
import type { Planned } from '../place/delivery.js';
import { renderAll } from '../place/pipeline.js';
import { RENDER_SIGNATURE } from '../repo/generated.js';
import type { Job } from '../repo/job.js';
import { mayHoldKind } from '../repo/objects.js';
import { splitName } from '../spec/select.js';
import { joinStreams } from '../yaml/join.js';
import { splitStream } from '../yaml/stream.js';
import { about, runJobs } from './jobs.js';
import { missingOutput } from './on-disk.js';
import { withRun } from './open.js';
import { bundled, type Part, type RenderedComponent } from './render/bundles.js';
import { partsOfCluster } from './render/cluster.js';
import type { Run, SpecOptions } from './run.js';
import { orNoSpec, selectAll } from './survey/survey.js';

export interface RenderOptions extends SpecOptions {
  /** Also write each component's manifests to `<folder>/[<environment or cluster>/]<component>.yaml`. */
  folder?: string;
  /** Print everything that this cluster deploys, also what no component covers. It is one component of that name. */
  cluster?: string;
}

export interface RenderResult {
  components: RenderedComponent[];
  /** All of them, as one stream. */
  text: string;
  findings: Diagnostic[];
}

const heading = (line: string): string => `# ${withoutControls(line).replace(/\s/g, ' ')}\n`;

function inTheWay({ file, before }: FileChange, { inputs }: Files): Diagnostic[] {
  const isSource = inputs.has(file) || inputs.has(physicalPath(file));
  if (!isSource && (before === null || before.slice(0, 200).includes(RENDER_SIGNATURE.trim()))) return [];
  const [cause, fix] = isSource
    ? ['is an input of this run, and would be overwritten', 'choose another folder']
    : ['exists, and "tolerate render" did not write it', 'move it away, or choose another folder'];
  return [error('not-ours', `${showPath(file)} ${cause}`, fix)];
}

const nameOf = ({ environment, cluster, component }: RenderedComponent): string =>
  join(...new Set([environment ?? '', cluster ?? '']), component);

/** Gives each component its `file`. */
function writeAll(components: RenderedComponent[], root: string, files: Files): void {
  const originals = [...files.inputs].filter(isRegularFile);
  const changes = components.map((each) => {
    const file = join(root, `${nameOf(each)}.yaml`);
    each.file = showPath(file);
    return { file, before: readTextIfPresent(file), after: RENDER_SIGNATURE + each.text, root, originals };
  });
  throwOnErrors(changes.flatMap((change) => inTheWay(change, files)));
  applyChanges(changes);
}

async function partsOfJob(planned: Planned, job: Job): Promise<Part[]> {
  const { target, findings } = job;
  const missing = missingOutput(job);
  if (missing) throw new InputError(missing);
  const owner = { component: splitName(target.component).component, environment: target.environment };
  const renderings = (await renderAll(job, planned)) ?? [];
  const parts: Part[] = [];
  for (const { manifests, deployer, namespace = deployer?.namespace } of renderings) {
    const text = await manifests?.();
    const clusters = deployer?.clusterName ? [deployer.clusterName] : (target.selected?.clusters ?? []);
    for (const cluster of clusters.length > 0 ? clusters : [undefined])
      if (text !== undefined) parts.push({ ...owner, cluster, deployer, namespace, text });
  }
  throwOnErrors(findings);
  const message = 'its manifests are not available, so it is left out';
  const fix = 'run "tolerate verify" to see why';
  if (parts.length === 0) findings.push(warning('not-rendered', message, fix, target.at));
  return parts;
}

async function partsOfComponents(run: Run, findings: Diagnostic[]): Promise<Part[]> {
  const jobs = await runJobs(run, partsOfJob);
  findings.push(...jobs.findings);
  return jobs.finished.flatMap(({ result }) => result);
}

function secretNotices(rendered: RenderedComponent): Diagnostic[] {
  if (![...splitStream(rendered.text, '')].some((each) => mayHoldKind(each, 'Secret'))) return [];
  const fix = 'keep them where only those who may read that Secret can';
  return about(rendered, [notice('holds-secret', 'its manifests hold a Secret', fix)]);
}

async function renderIn(run: Run, { folder, cluster }: RenderOptions): Promise<RenderResult> {
  run.followsAll = true;
  const findings: Diagnostic[] = [];
  const parts = await (cluster === undefined
    ? partsOfComponents(run, findings)
    : partsOfCluster(run, cluster, findings));
  const components = bundled(parts);
  if (folder !== undefined) writeAll(components, resolve(folder), run.files);
  const title = cluster ? 'Cluster' : 'Component';
  const text = joinStreams(components.map((each) => heading(`${title}: ${nameOf(each)}`) + each.text));
  const notices = components.flatMap(secretNotices).filter((each) => !run.accepted.fit(each, {}));
  return { components, text, findings: distinct([...findings, ...notices]) };
}

/** The final manifests of each component: as its deployers make them, with our output as it is on disk. */
export function render(options: RenderOptions = {}): Promise<RenderResult> {
  const work = (run: Run): Promise<RenderResult> => renderIn(run, options);
  return options.cluster === undefined ? withRun(options, work) : withRun(orNoSpec(options), work, selectAll);
}
