import { basename, join } from 'node:path';
import { isExact } from '../../charts/fetch/versions.js';
import type { ChartReference } from '../../charts/release.js';
import { narrowed } from '../../charts/resource/choice.js';
import type { Surroundings } from '../../charts/resource/controller.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { isData, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { unread } from '../../repo/field-table.js';
import { pinnedAt } from '../../repo/revisions.js';
import { toolOf, withOverrides } from './folder.js';
import { type AppSource, sourcesOf } from './source.js';
import type { Template } from './template.js';

const OVERRIDE = 'set helm.chart to a local copy of the chart';

function isHelm(source: AppSource, { job, tree }: Surroundings): boolean {
  const { typed, folder } = source;
  if (folder) return toolOf(withOverrides(source, folder).fields, folder, tree.files) === 'helm';
  if (typed.chart || isData(typed.helm)) return true;
  if (typed.path === undefined || typed.kustomize || typed.directory || typed.plugin) return false;
  // What a folder of another repository holds cannot be told, but the spec may say.
  const { chart, paths } = job.target.helm;
  return Boolean(textAt(typed, 'repoURL')?.startsWith('oci://') || (chart ?? paths));
}

/** The source with the chart. Among several, helm.release or the name of helm.chart chooses. */
export function helmSourceOf(template: Template, surroundings: Surroundings): AppSource {
  const { found } = template;
  const { helm } = surroundings.job.target;
  const charts = sourcesOf(template, surroundings).filter((each) => isHelm(each, surroundings));
  if (charts.length === 0) {
    const fix =
      'for a kustomization or plain files, use a "kustomize" or "manifests" source; for jsonnet or a plugin, pipe its output through "tolerate inject". If it is a chart in another repository, set helm.chart to a copy';
    throw badInput('wrong-source', `${describe(found)} has no Helm chart as its source`, fix, found.at);
  }
  const textOf = ({ typed }: AppSource, ...path: string[]): string =>
    template.resolve(textAt(typed, ...path) ?? '').text;
  const chartName = (each: AppSource): string => basename(textOf(each, 'chart') || textOf(each, 'path'));
  const [chosen, second] = narrowed(
    charts,
    (each) => textOf(each, 'helm', 'releaseName') === helm.release,
    (each) => chartName(each) === basename(helm.chart?.name ?? '').replace(/(?:-v?\d+\.\d+.*)?\.tgz$/, ''),
    () => true,
  );
  if (chosen && !second) return chosen;
  const message = `${describe(found)} has several charts: ${listed(charts.map(chartName))}`;
  const fix = 'choose one: set helm.release to its releaseName, or helm.chart to a chart of its name';
  throw badInput('wrong-source', message, fix, found.at);
}

/** Throws an InputError where the chart cannot be told or is in another repository. */
export function chartOf(source: AppSource, findings: Diagnostic[]): ChartReference {
  const { template, near } = source;
  const { found } = template;
  const { at } = found;
  const fail = (problem: string, fix: string): InputError =>
    badInput('unresolved-reference', `${describe(found)} ${problem}`, `${fix}, or ${OVERRIDE}`, at);
  const field = (key: string): string => {
    const typed = textAt(source.typed, key) ?? '';
    const { text, isKnown } = template.resolve(typed);
    if (!isKnown) throw fail(`finds its chart by ${typed}`, 'give the parameter under "vars"');
    return text;
  };

  const name = field('chart');
  if (name || textAt(source.typed, 'repoURL')?.startsWith('oci://')) {
    const [url, version] = [field('repoURL'), field('targetRevision') || undefined];
    const repo = url.includes('://') ? url : `oci://${url}`;
    // Unlike helm, Argo CD counts a tag such as v1.2.3 when it resolves a range.
    const bySemver = repo.startsWith('oci://') && /[*<>~^x]/.test(version ?? '') && !isExact(version);
    const place = name ? { name, repo } : { name: url };
    return { ...place, version, ...(bySemver && { selection: { bySemver } }), at };
  }

  const path = field('path') || '.';
  const { url, whose, checkout, pin } = source;
  if (checkout) return { path: join(checkout.folder, path), checkout, at };
  const root = near.repository.rootFor(join(path, 'Chart.yaml'));
  const mirror = 'name a checkout of its repository under "mirrors"';
  if (!root) throw fail(`takes its chart from the path ${path}, which is not in this repository`, mirror);
  if (whose === 'theirs') throw fail(`takes its chart from ${url}, which is another repository`, mirror);
  if (pin) findings.push(pinnedAt(found, pin));
  if (whose === 'unsure' && !near.job?.target.helm.chart) {
    const cause = `whether ${url} is this repository. If it is another, the chart at ${path} here is not the one that is deployed`;
    findings.push(unread(cause, OVERRIDE, at));
  }
  return { path: join(root, path), at };
}
