import type { ChartReference } from '../../charts/release.js';
import type { Reading, Surroundings } from '../../charts/resource/controller.js';
import type { Stack } from '../../charts/source.js';
import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { formatPosition, listed } from '../../diagnostics/format.js';
import { dataAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { unread, unreadOf, type FieldTable } from '../../repo/field-table.js';
import { declarationOf, type Resource } from '../../repo/objects.js';
import { CHART } from './index.js';
import { partnersOf } from './pair.js';
import { inlineValues, secretValues, setFlags } from './values.js';

const CONFIG_FIELDS: FieldTable = {
  applied: 'values valuesContent valuesSecrets.name valuesSecrets.keys valuesSecrets.ignoreUpdates',
  harmless: 'failurePolicy serverSide forceConflicts',
};

const CHART_FIELDS: FieldTable = {
  applied: `${CONFIG_FIELDS.applied} chart repo version chartContent targetNamespace set`,
  // How the chart is fetched, and how the Job runs that installs it.
  harmless: `${CONFIG_FIELDS.harmless} repoCA repoCAConfigMap authSecret authPassCredentials dockerRegistrySecret
    insecureSkipTLSVerify plainHTTP createNamespace takeOwnership bootstrap jobImage backOffLimit timeout
    podSecurityContext securityContext driver`,
  unread: 'helmVersion',
};

function unreadIn(resource: Resource): Diagnostic[] {
  const spec = dataAt(resource.object, 'spec');
  if (resource.kind !== CHART) return unreadOf(resource, spec, CONFIG_FIELDS);
  return unreadOf(resource, spec.helmVersion === 'v3' ? { ...spec, helmVersion: null } : spec, CHART_FIELDS);
}

/** Where a HelmChart gets its chart. Undefined where only the cluster can, as for those that k3s serves itself. */
export function chartOf({ object, name: release, at }: Resource): ChartReference | undefined {
  const [archive, name, repo, version] = ['chartContent', 'chart', 'repo', 'version'].map((key) =>
    textAt(object, 'spec', key),
  );
  if (archive) return { name: `${release}.tgz`, archive, at };
  if (!name || `${repo}${name}`.includes('%{')) return undefined;
  if (repo) return { name, repo, version, at };
  if (name.startsWith('oci://')) return { name, version, at };
  return /^https?:\/\//.test(name) ? { name, at } : undefined;
}

function onlyPartner(holder: Resource, surroundings: Surroundings): Resource | undefined {
  const partners = partnersOf(holder, surroundings);
  if (new Set(partners.map(({ object }) => JSON.stringify(object.spec))).size < 2) return partners[0];
  const where = listed(partners.flatMap(({ at }) => (at ? formatPosition(at) : [])));
  const message = `${describe(holder)} has a ${partners[0]?.kind} that is defined in several ways: ${where}`;
  const fix = 'point "k3s" at the kustomization that deploys both';
  throw badInput('unresolved-reference', message, fix, holder.at);
}

function noChart(holder: Resource, helmChart: Resource | undefined): Diagnostic {
  const message = helmChart
    ? `${describe(helmChart)} names no chart that can be fetched from outside the cluster`
    : `${describe(holder)} has no HelmChart in this repository, as with a chart that k3s or RKE2 packages`;
  const fix = 'set helm.chart to a copy of the chart, or list the values to set under helm.paths';
  return error('unresolved-reference', message, fix, holder.at);
}

const packagedValuesUnread = (config: Resource): Diagnostic =>
  unread(
    `the HelmChart of ${describe(config)} is not in this repository, and the generated lists would hide any in its values`,
    'copy the values of that HelmChart from the cluster to a file, and list the file under helm.values',
    config.at,
  );

/** The release of which `holder`, a HelmChart or a HelmChartConfig, takes our values. */
export function readRelease(holder: Resource, surroundings: Surroundings): Reading {
  const { route, target } = surroundings.job;
  const partner = onlyPartner(holder, surroundings);
  const [helmChart, config] = holder.kind === CHART ? [holder, partner] : [partner, holder];
  const findings = [helmChart, config].flatMap((each) => (each ? unreadIn(each) : []));
  if (!helmChart && target.helm.values.length === 0) findings.push(packagedValuesUnread(holder));

  async function stack(): Promise<Stack> {
    const partners = partner
      ? [...inlineValues(partner), ...secretValues(partner, surroundings, findings)]
      : [];
    const [below, above] = holder === config ? [partners, []] : [[], partners];
    const [inline, secrets] = [inlineValues(holder), secretValues(holder, surroundings, findings)];
    // Our values file is one of the Secrets, and those outrank what is inline.
    if (route.isValuesFile)
      return { listed: [...below, ...inline, ...secrets], above, lacksLowest: !helmChart };
    return { listed: below, inline, above: [...secrets, ...above] };
  }

  const namespace = holder.namespace ?? partner?.namespace ?? undefined;
  return {
    chart: helmChart && chartOf(helmChart),
    noChart: noChart(holder, helmChart),
    declared: partner ? [declarationOf(partner)] : [],
    name: holder.name ?? '',
    namespace: textAt(helmChart?.object, 'spec', 'targetNamespace') ?? namespace,
    flags: helmChart ? setFlags(helmChart) : [],
    stack,
    postRenderers: [],
    findings,
  };
}
