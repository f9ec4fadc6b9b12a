import { dirname } from 'node:path';
import type { Surroundings } from '../../charts/resource/controller.js';
import { lookUpReference, meantBy, type Reference } from '../../charts/resource/references.js';
import { type Build, ofKind } from '../../repo/built.js';
import type { Resource } from '../../repo/objects.js';
import { CHART, CONFIG, GROUP } from './index.js';

// A HelmChart and a HelmChartConfig with one name and namespace make one release. Each is the other's partner.

const partnerReference = ({ kind, name, namespace }: Resource): Reference => ({
  kind: kind === CHART ? CONFIG : CHART,
  name: name ?? '',
  namespace,
});

export const areSiblings = ({ origin: one }: Resource, { origin: other }: Resource): boolean =>
  one !== undefined && other !== undefined && dirname(one.path) === dirname(other.path);

/** One object for each release of a build: the one whose values outrank. */
export function holdersIn(build: Build): Resource[] {
  const configs = ofKind(build, CONFIG, GROUP);
  const hasConfig = (chart: Resource): boolean => meantBy(partnerReference(chart), configs).length > 0;
  return [...configs, ...ofKind(build, CHART, GROUP).filter((chart) => !hasConfig(chart))];
}

/** What may be an object's partner: that in its build, or else the nearest in the repository. */
export function partnersOf(resource: Resource, surroundings: Surroundings): Resource[] {
  const { build, repository, deployer } = surroundings;
  const reference = partnerReference(resource);
  const built = meantBy(reference, ofKind(build, reference.kind, GROUP));
  if (built.length > 0) return built;
  const found = lookUpReference(reference, surroundings).filter(({ group }) => group === GROUP);
  const siblings = found.filter((each) => areSiblings(each, resource));
  // A config that a deployer does not take is that of another cluster, as is an object with a partner beside it.
  if (siblings.length > 0 || (deployer && reference.kind === CONFIG)) return siblings;
  const isPaired = (each: Resource): boolean =>
    meantBy(partnerReference(each), repository.ofKind(resource.kind, GROUP)).some((other) =>
      areSiblings(other, each),
    );
  return found.filter((each) => !isPaired(each));
}
