import type { Patch } from '../../forms/patches.js';
import type { Data, Path } from '../../kube/path.js';
import type { Build } from '../../repo/built.js';
import type { Deployer, Variables } from '../../repo/deployer.js';
import type { Job, Takers } from '../../repo/job.js';
import type { Resource } from '../../repo/objects.js';
import type { Repository } from '../../repo/repository.js';
import type { Wiring } from '../../repo/wiring.js';
import type { RenderedWorkload } from '../probe/questions.js';
import type { Description } from '../source.js';
import type { Vicinity } from './references.js';

/** What an object is read with. */
export interface Surroundings extends Vicinity {
  job: Job;
  build: Build;
  /** Set where the build is all that a deployer gives, so that names in it are final. */
  deployer?: Deployer;
  /** The deployer's variables. Null where it is known to replace no placeholders. */
  variables?: Variables | null;
  /** The same for each of the neighbours' builds. */
  theirVariables?: ReadonlyMap<Build, Variables | null | undefined>;
}

/** The place of a release's values in its object. */
export interface Inline {
  path: Path;
  /** Set where they are YAML in a string. */
  text?: string;
  /** What is no YAML in that string, with the `g` flag. */
  placeholders?: RegExp;
  /** Set where a null does not last there: the list, and the entry for it, that take a key out instead. */
  unsets?: { path: Path; entry(key: Path): Data };
  /** A template decides on the string's shape, so it cannot be edited. */
  hasLogic?: boolean;
}

/** What an object says of its release. */
export type Reading = Omit<Description, 'home' | 'postRendering' | 'at'>;

/** All in which the controllers differ that install a chart from a Kubernetes object. */
export interface Controller {
  /** What a source must hold, for messages. */
  noun: string;
  /** Nothing further on changes which values it reads, as another object's patch might. */
  isFinal?: true;
  /** The objects of a build that hold the values of a release. */
  releasesIn(build: Build, repository: Repository): Resource[];
  read(resource: Resource, surroundings: Surroundings): Reading[];
  inline(resource: Resource, surroundings: Surroundings): Inline;
  /** Absent where there is no post-renderer. */
  patching?: {
    /** Where the object lists its post-renderers. */
    path: Path;
    entries(patches: readonly Patch[]): Data[];
    /** With `atBest`, whether they could be made to. */
    sees(resource: Resource, workload: RenderedWorkload, atBest: boolean): boolean;
  };
  /** What to do about a workload that no value reaches. */
  advice(resource: Resource, workload: RenderedWorkload, job: Job): string;
  /** What has the release read our values file. */
  valuesWiring(resource: Resource, surroundings: Surroundings): Wiring;
}

/** One object that describes releases, and how to find it again in a build. */
export interface Described {
  controller: Controller;
  /** As the source has it. */
  resource: Resource;
  /** With the tree that lacks our output. */
  surroundings: Surroundings;
  /** Every deployer of the repository. */
  all: readonly Deployer[];
  /** Absent for an object that is not the component's source. */
  takers?: Takers;
}
