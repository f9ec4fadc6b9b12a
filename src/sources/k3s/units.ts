import { releaseUnit, surroundingsOf } from '../../charts/resource/unit.js';
import type { Scope, Unit } from '../../repo/unit.js';
import { CHART, GROUP } from './index.js';
import { partnersOf } from './pair.js';
import { helmController } from './read.js';

/** A HelmChart and its config are one release, whose values go into the config. */
export async function complete(unit: Unit, scope: Scope): Promise<Unit[]> {
  const { resource } = unit;
  if (resource?.group !== GROUP) return [unit];
  const [holder = resource] =
    resource.kind === CHART ? partnersOf(resource, surroundingsOf(unit, scope)) : [];
  const completed = await releaseUnit('k3s', helmController(holder.kind), holder, unit, scope);
  // Whatever brings it to the server may bring any other manifest too.
  return [{ ...completed, tells: resource.kind === CHART ? 'charts' : undefined }];
}
