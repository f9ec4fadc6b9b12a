import { resolve } from 'node:path';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.js';
import { wayFrom } from '../io/paths.js';
import { globMatches } from '../kube/glob.js';
import { groupsOf, lazy } from '../kube/memo.js';
import { describe, namedOnly, type Workload } from '../kube/workload.js';
import { matches } from '../plan/match.js';
import { namedPaths } from '../repo/job.js';
import { PathGlob, withFolders } from '../repo/path-globs.js';
import type { Acceptance, Spec, Target } from '../spec/model.js';

/** What a finding was met in. */
interface Circumstance {
  target?: Target;
  workload?: Workload;
}

/** The entries of a spec's `accept`, and which of them have fitted something. */
export class Acceptances {
  private readonly used = new Set<Acceptance>();
  private readonly entries: { entry: Acceptance; glob?: PathGlob }[];
  private readonly releasesByPath = lazy(() =>
    groupsOf(
      this.spec.targets.filter(({ source }) => source.name),
      (target) => this.pathsOf({}, { target })[0],
    ),
  );

  constructor(private readonly spec: Spec) {
    this.entries = (spec.accept ?? []).map((entry) => ({
      entry,
      ...(entry.path && { glob: new PathGlob(entry.path) }),
    }));
  }

  /** As the spec spells them, the nearest to the cause first. */
  private pathsOf({ at }: Pick<Diagnostic, 'at'>, { target, workload }: Circumstance): string[] {
    const { file, folder } = this.spec;
    const chart = target?.helm.repo === undefined ? target?.helm.chart?.name : undefined;
    const own = [at, workload?.at].flatMap((each) =>
      each && !each.file.startsWith('<') ? resolve(each.file) : [],
    );
    // The files of one folder share a target, and each stands only for its own workloads.
    const isOfOneFile = target?.selected && target.source.paths.some(({ path }) => own.includes(path));
    return [
      ...own,
      ...(target && !isOfOneFile ? namedPaths(target) : []),
      ...(chart && !chart.includes('://') ? [resolve(folder, chart)] : []),
    ].flatMap((path) => (path === file ? [] : wayFrom(folder, path)));
  }

  fit(finding: Pick<Diagnostic, 'code' | 'at'>, subject: Circumstance): boolean {
    const { target, workload } = subject;
    const fitting = this.entries.filter(
      ({ entry: { code, match, component }, glob }) =>
        code === finding.code &&
        (!component || (target && globMatches(component, target.component))) &&
        (!match || (workload && matches(match, workload))) &&
        (!glob || glob.matches(this.pathsOf(finding, subject).flatMap(withFolders))),
    );
    for (const { entry } of fitting) this.used.add(entry);
    return fitting.length > 0;
  }

  /** Whether entries fit a finding for its target as a whole, or for each of the workloads that it bears on. */
  fitAll(finding: Diagnostic, target: Target | undefined, among: readonly Workload[]): boolean {
    const own = finding.object
      ? [namedOnly(finding.object)]
      : among.filter((each) => finding.workload === undefined || finding.workload === describe(each));
    return (
      this.fit(finding, { target }) ||
      (own.length > 0 && own.every((workload) => this.fit(finding, { target, workload })))
    );
  }

  /** The narrowest entry that fits. */
  entryFor(finding: Diagnostic, subject: Circumstance): Diagnostic['accept'] {
    const { code } = finding;
    const { kind = '', name } = subject.workload ?? {};
    if (subject.workload && (finding.object ?? finding.workload === describe(subject.workload)))
      return { code, match: { kind, ...(name && { name }) } };
    const [path] = this.pathsOf(finding, subject);
    const component = subject.target?.component;
    // The path of a file of several releases would also fit the others, and those to come.
    const isShared = this.releasesByPath()
      .get(path)
      ?.some((each) => each.component !== component);
    return { code, ...(path && path !== '.' && { path }), ...(component && isShared && { component }) };
  }

  idle(): Diagnostic[] {
    const fix = 'take it out, or correct its code, match, path or component';
    const unused = (this.spec.accept ?? []).filter((entry) => !this.used.has(entry));
    return unused.map(({ code, at }) =>
      warning('matches-nothing', `the entry for "${code}" under accept fits nothing`, fix, at),
    );
  }
}
