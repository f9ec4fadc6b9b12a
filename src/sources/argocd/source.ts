import { join } from 'node:path';
import { labelOf } from '../../kube/node-selection.js';
import { type Data, type Path, textAt } from '../../kube/path.js';
import type { Job } from '../../repo/job.js';
import { type Checkout, checkoutOf } from '../../repo/mirrors.js';
import type { Whose } from '../../repo/remotes.js';
import type { Repository } from '../../repo/repository.js';
import { checkoutAt, isMainLine } from '../../repo/revisions.js';
import type { Tree } from '../../repo/tree.js';
import type { Template } from './template.js';
import { mayBeOurGit, revisionsNamedIn, specOf, whoseIs, writtenSourcesOf } from './written.js';

/** What a source is read with. The walk has no job. */
type Near = { repository: Repository; tree: Tree; job?: Job };

/** Some commit, which no pod is placed by. */
const SAMPLE_COMMIT = 'c0ffee00'.repeat(5);

export const sourcesOf = (template: Template, near: Near): AppSource[] =>
  writtenSourcesOf(template.found).map(({ typed, path }) => new AppSource(typed, path, template, near));

/** One source of one Application, and where it leads. */
export class AppSource {
  constructor(
    readonly typed: Data,
    /** Its place in the object. */
    readonly path: Path,
    readonly template: Template,
    readonly near: Near,
  ) {}

  /** All sources of its Application. */
  get siblings(): AppSource[] {
    return sourcesOf(this.template, this.near);
  }

  get url(): string {
    return this.template.known(textAt(this.typed, 'repoURL') ?? '');
  }

  get whose(): Whose {
    return whoseIs(this.url, this.near.repository);
  }

  private get revision(): string | undefined {
    return this.template.known(textAt(this.typed, 'targetRevision'));
  }

  /** The revision at which it takes this repository, unless that is the checkout. */
  get pin(): string | undefined {
    const { repository } = this.near;
    const { revision = '' } = this;
    if (this.typed.chart || !mayBeOurGit(this.url, repository)) return undefined;
    const named = revisionsNamedIn(repository);
    return isMainLine(revision, repository, named.length > 0 ? named : [revision]) ? undefined : revision;
  }

  /** The mirror of another Git repository, or the copy of another revision of this one. */
  get checkout(): Checkout | undefined {
    const { repository } = this.near;
    const folder = !this.typed.chart && checkoutOf(this.url, repository);
    if (folder) return { folder, revision: this.revision };
    const { pin } = this;
    return pin ? checkoutAt(pin, repository) : undefined;
  }

  /** Its `path`, if it takes a folder and that is known. */
  get way(): string | undefined {
    const { text, isKnown } = this.template.resolve(textAt(this.typed, 'path') ?? '');
    return text && isKnown && !this.typed.chart ? text : undefined;
  }

  /** Its folder, if that is one of this repository or of a mirror. */
  get folder(): string | undefined {
    const { way } = this;
    const root = way && (this.checkout?.folder ?? this.near.repository.rootFor(way));
    return root && join(root, way);
  }

  /** As Argo CD fills its build environment into parameters and file names. */
  withBuildVariables(text: string): string {
    const { typed, template } = this;
    const own: Record<string, string | undefined> = {
      ARGOCD_APP_NAME: template.typedName,
      ARGOCD_APP_NAMESPACE: template.namespace,
      ARGOCD_APP_PROJECT_NAME: textAt(specOf(template.found), 'project'),
      ARGOCD_APP_REVISION: SAMPLE_COMMIT,
      ARGOCD_APP_REVISION_SHORT: SAMPLE_COMMIT.slice(0, 7),
      ARGOCD_APP_REVISION_SHORT_8: SAMPLE_COMMIT.slice(0, 8),
      ARGOCD_APP_SOURCE_REPO_URL: textAt(typed, 'repoURL'),
      ARGOCD_APP_SOURCE_PATH: textAt(typed, 'path'),
      ARGOCD_APP_SOURCE_TARGET_REVISION: textAt(typed, 'targetRevision'),
    };
    const valueOf = (name: string): string =>
      labelOf(this.near.tree.context.vars, name) ?? template.placeholders.fill(textAt(own, name) ?? '');
    return text.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (all, braced, bare) =>
      all === '$$' ? '$' : valueOf(braced ?? bare),
    );
  }
}
