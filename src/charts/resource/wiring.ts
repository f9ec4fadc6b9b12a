import { dirname, join } from 'node:path';
import { POST_RENDER } from '../../forms/form.js';
import { wayFrom } from '../../io/paths.js';
import { isOrphan, takesAny } from '../../repo/deployer.js';
import { type Job, type Route, valuesFileOf } from '../../repo/job.js';
import type { Resource } from '../../repo/objects.js';
import { intoObject, kustomizationFileOf, type Wire, type Wiring } from '../../repo/wiring.js';
import { COMPONENT } from '../../routes/component.js';
import { viaFolder } from '../../routes/places.js';
import type { Lacks } from '../source.js';
import type { Described, Surroundings } from './controller.js';

/** An edit of an object reaches all that take its file, also those that were not planned for. */
function valuesWiring({ controller, resource, surroundings, all, takers }: Described, job: Job): Wiring {
  const wiring = controller.valuesWiring(resource, { ...surroundings, job });
  const other = all.find(
    (each) =>
      !isOrphan(each) &&
      takers?.deployers.includes(each) === false &&
      takesAny(each, [resource.origin?.path ?? ''], surroundings.tree),
  );
  if (!other) return wiring;
  return { ...wiring, obstacle: `${other.name} uses that file too, and does not deploy this component` };
}

/** The wiring of a release that an object describes. It is the same for all deployers that share one output. */
export function objectWiring(described: Described, job: Job, lacks: Lacks): Wiring[] {
  const { takers } = described;
  const listing = (route: Route, folder: string): Wiring[] =>
    job.run.once(['wiring', folder], () =>
      route.wiring({ ...job, route, folder }, { paths: [], deployers: [], ...takers, followsPatches: true }),
    );
  if (!job.route.isValuesFile) return lacks.output ? listing(job.route, job.folder) : [];
  const needsPatches = lacks.postRenderer !== undefined && takers !== undefined;
  return [
    ...(lacks.output ? [valuesWiring(described, job)] : []),
    ...(needsPatches ? listing(COMPONENT, join(job.folder, POST_RENDER)) : []),
  ];
}

/** Has a kustomization make a ConfigMap or Secret of our values file, and the object refer to that. */
export function generatorWiring(
  key: string,
  resource: Resource,
  { job, build, repository }: Surroundings,
  reference: (name: string) => Pick<Wire, 'path' | 'entry'>,
): { wiring: Wiring; folder: string } {
  const file = resource.origin?.path ?? '';
  const lister = repository.kustomizations().find(({ resources }) => resources.includes(file));
  const ofSource = build.graph.tops.includes(file) ? (lister?.folder ?? dirname(file)) : repository.start;
  const folder = viaFolder(job) ?? ofSource;
  const name = `${resource.name}-tolerations`;
  const entry = {
    name,
    ...(resource.namespace !== null && { namespace: resource.namespace }),
    files: [`values.yaml=${wayFrom(folder, valuesFileOf(job.folder))}`],
    options: { disableNameSuffixHash: true },
  };
  const wiring = intoObject(job, resource, reference(name));
  const generator = { file: kustomizationFileOf(folder, job.run.files), path: [key], entry };
  return { wiring: { ...wiring, wires: [generator, ...wiring.wires] }, folder };
}
