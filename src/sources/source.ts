import type { Controller } from '../charts/resource/controller.js';
import type { ReleaseSource } from '../charts/source.js';
import type { DeployerReader } from '../repo/deployer.js';
import type { Job, Planned } from '../repo/job.js';
import type { Repository } from '../repo/repository.js';
import type { Candidate } from '../repo/scan/candidate.js';
import type { Survey } from '../repo/scan/survey.js';
import type { Context } from '../repo/workspace.js';
import type { SourceKind } from '../spec/model.js';
import type { Objects } from './objects.js';

/** How `init` finds a source in a repository. */
export interface Finder {
  discover(survey: Survey, context: Context, repository: Repository): Candidate[] | Promise<Candidate[]>;
  /** Whether the repository has deployers of this source that install a chart, and so take no folder. */
  hasDeployers?(survey: Survey): boolean;
}

/** All that the rest of the program knows of a source. Its parts load on demand, to keep start-up short. */
export interface Source extends SourceKind {
  /** The kinds of object that stand for one of its releases, by group. */
  releaseKinds?: Record<string, string[]>;
  /** It has no key in a spec. */
  isImplied?: true;
  /** A source that has neither objects nor a release makes its own plan. */
  reader(): Promise<{ read(job: Job): Promise<Objects | ReleaseSource | Planned> }>;
  finder?(): Promise<Finder>;
  deployers?(): Promise<DeployerReader>;
  /** For a source whose releases are Kubernetes objects. */
  controller?(kind: string): Promise<Controller>;
}
