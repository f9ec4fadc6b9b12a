import { join } from 'node:path';
import { toleratesAll } from '../../charts/addons.js';
import { workloadsIn } from '../../fields/workloads.js';
import { physicalPath } from '../../io/paths.js';
import { type Data, textAt } from '../../kube/path.js';
import { identityOf } from '../../kube/workload.js';
import type { Deployer, DeployerReader } from '../../repo/deployer.js';
import { validName } from '../../repo/names.js';
import { doubtOf, type Scope, type Unit } from '../../repo/unit.js';
import { type PlannedResource, readPlan } from './plan.js';
import { chartOfRelease } from './release.js';
import { objectOf } from './workloads.js';

export const takesValues = ({ type }: PlannedResource): boolean =>
  type === 'helm_release' || type === 'aws_eks_addon';

export const start: DeployerReader['start'] = ({ source }, { repository }) => {
  const [file] = source.type === 'terraform' ? source.paths : [];
  if (!file) return undefined;
  const { reads } = readPlan(file, repository);
  return { path: physicalPath(file.path), parts: [], isOpaque: true, objects: async () => [], reads };
};

const deploysMore = (object: Data): boolean =>
  /\.(?:fluxcd|cattle)\.io$|^argoproj/.test(identityOf(object).group) &&
  /Release|Kustomization|Application|Chart/.test(String(object.kind));

function unitsOf(resource: PlannedResource, deployer: Deployer, { repository, way }: Scope): Unit[] {
  const { context } = repository;
  const { address, type, values, at } = resource;
  const { path } = deployer;
  const object = takesValues(resource) ? undefined : objectOf(resource);
  const [workload] = workloadsIn(object, context.kinds);
  const name = workload?.name ?? textAt(values, type === 'helm_release' ? 'name' : 'addon_name') ?? address;
  const unit = { path, at, kind: workload?.kind ?? type, name, context: address, deployer };
  const holder = (cause: string): Unit[] => [
    { ...unit, doubt: doubtOf('holder', cause, 'check that by hand') },
  ];
  if (object === null) return holder(`what ${address} makes is sensitive, or known only at the apply`);
  if (!takesValues(resource) && !workload)
    return object && deploysMore(object)
      ? holder(`${address} makes a ${object.kind}, and tolerate does not read what that deploys`)
      : [];
  const isAddon = type === 'aws_eks_addon';
  if (isAddon && toleratesAll(name)) return [];
  const chart = type === 'helm_release' ? chartOfRelease(resource, context) : undefined;
  const namespace =
    workload?.namespace ?? textAt(values, 'namespace') ?? (isAddon ? 'kube-system' : undefined);
  const emit = takesValues(resource) ? 'values' : 'in-place';
  const settings = { terraform: { path: way(path), name: address }, emit };
  return [
    {
      ...unit,
      release: { path, kind: type, name: address },
      placed: { namespace },
      ...(chart && 'path' in chart && { installs: physicalPath(chart.path) }),
      proposal: { name, home: join(path, validName(address)), settings },
    },
  ];
}

/** Adds a unit for each release, add-on and workload of each plan. */
export function gather(units: Unit[], scope: Scope): Unit[] {
  const own = scope.deployers.flatMap((deployer) => {
    const [file] = deployer.entry?.source.type === 'terraform' ? deployer.entry.source.paths : [];
    const resources = file ? readPlan(file, scope.repository).resources : [];
    return resources.flatMap((each) => unitsOf(each, deployer, scope));
  });
  return [...units, ...own];
}
