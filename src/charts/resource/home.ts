import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { badInput, type InputError } from '../../diagnostics/failure.js';
import { type DocumentEdit, POST_RENDER } from '../../forms/form.js';
import { editInPlace } from '../../forms/in-place.js';
import { mergePatchOf, operationsOfEdits } from '../../forms/json-patch.js';
import { type Patch, patchesFor, patchFor } from '../../forms/patches.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { depthPresent, formatPath, getAt, isData, listAt } from '../../kube/path.js';
import { describe, type Workload } from '../../kube/workload.js';
import { changesOf } from '../../plan/changes.js';
import { RUNS_EARLY, wrongArrangement } from '../../repo/arrangement.js';
import type { Build } from '../../repo/built.js';
import { type Job, sourcePathOf } from '../../repo/job.js';
import { asWritten, type Origin, type Resource } from '../../repo/objects.js';
import { asStamped } from '../../repo/trail.js';
import type { Edit } from '../../yaml/edit/index.js';
import { loadStream } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';
import type { Placeholders } from '../placeholders.js';
import type { RenderedPlan } from '../probe/questions.js';
import type { Home, Outcome } from '../source.js';
import type { Controller, Surroundings } from './controller.js';
import { appending, InlineValues } from './inline.js';

/** The folder of the Component that edits the object, if the job's form has one. */
export const componentFolderOf = ({ folder, route }: Job): string =>
  physicalPath(route.isValuesFile ? join(folder, POST_RENDER) : folder);

export const listsComponent = ({ graph }: Build, job: Job): boolean =>
  graph.components.has(componentFolderOf(job));

/** The object as our edit meets it: in its file, or where our Component is listed. */
function asMet(resource: Resource, job: Job): Resource | undefined {
  if (job.route.editsSource) return resource.origin && asWritten(resource.origin);
  // A transformer runs last, so until it is listed it is planned for the object as that is deployed.
  return asStamped(resource, componentFolderOf(job)) ?? (job.route.runsLast ? resource : undefined);
}

/** Patches as they are written into a release. Its namespace may be set on the way, and a target that misses is silent. */
function patchesInRelease(
  short: readonly RenderedPlan[],
  all: readonly Workload[],
  placeholders?: Placeholders,
): Patch[] {
  const namesakesOf = ({ kind, name }: Workload): Workload[] =>
    all.filter((each) => each.kind === kind && each.name === name);
  const plans = short.map(({ workload, ...plan }) => {
    const { patchedName: name = workload.name } = workload;
    const namespace = namesakesOf(workload).length === 1 ? null : workload.namespace;
    return { ...plan, workload: { ...workload, name, namespace } };
  });
  const among = plans.flatMap(({ workload }) => (workload.namespace === null ? [] : namesakesOf(workload)));
  return patchesFor(changesOf(plans), { among }).map(({ target, patch }) => {
    if (!placeholders) return { target, patch };
    const typed = printYaml(placeholders.restore(loadStream(patch, 'patch')[0]));
    return { target: { ...target, name: placeholders.restoreName(target.name) }, patch: typed };
  });
}

/** The error for an edit that a patch of the source itself would undo. */
export function undoneBySource(job: Job, what: string): InputError {
  const source = sourcePathOf(job);
  const shown = showPath(source.path);
  if (!job.route.editsSource) {
    const cause = `the patch does not work when it is listed inside ${shown}, since ${RUNS_EARLY}:\n${what} does not come out as planned`;
    return wrongArrangement(job, cause, componentFolderOf(job));
  }
  const message = `a patch in ${shown} overrides an edit in place: ${what} does not come out as planned`;
  const fix = `use "emit: transformer", which runs after the patches of ${shown}`;
  return badInput('arrangement', message, fix, source.at);
}

/** The home of a release whose values, and patches, are written into the object that describes it. */
export function objectHome(
  controller: Controller,
  resource: Resource,
  surroundings: Surroundings,
  placeholders: Placeholders | undefined,
  inSource: Resource,
): Home {
  const { job, build, deployer, repository } = surroundings;
  const { patching } = controller;
  const { isValuesFile } = job.route;
  const met = asMet(resource, job) ?? inSource;
  const valuesOf = (each: Resource): InlineValues =>
    new InlineValues(each, controller.inline(each, surroundings));
  const values = valuesOf(met);

  function patchEdits(patches: readonly Patch[]): Edit[] {
    if (!patching || patches.length === 0) return [];
    const { path } = patching;
    const [before, after] = [listAt(met.object, ...path), listAt(resource.object, ...path)];
    const isKept = isDeepStrictEqual(before, before.length > 0 ? after.slice(0, before.length) : after);
    if (!deployer && !isKept) throw undoneBySource(job, `${formatPath(path)} of ${describe(resource)}`);
    return [appending(met, path, patching.entries(patches))];
  }

  const editsOf = ({ assignments, patches }: Outcome): Edit[] => [
    ...values.edits(assignments),
    ...patchEdits(patches),
  ];

  function asPatches(edits: readonly Edit[]): Patch[] {
    if (edits.length === 0) return [];
    // A namespace that a kustomization sets is not there yet when its own Components run.
    const namesakes = controller.releasesIn(build, repository).filter(({ name }) => name === resource.name);
    const typedNamespace = resource.origin && asWritten(resource.origin).namespace;
    const isMoved = typedNamespace !== (deployer ? inSource : resource).namespace;
    const namespace = namesakes.length < 2 && isMoved ? null : met.namespace;
    const { target, patch } = patchFor([{ ...met, namespace }], operationsOfEdits(met.object, edits));
    // The deployer's folder must still build by itself, without what the deployer's own patches make.
    const needsItsPatches =
      listAt(deployer?.amend?.({}), 'patches').length > 0 &&
      edits.some(({ path }) => depthPresent(inSource.object, path) < depthPresent(met.object, path));
    const merged = needsItsPatches && mergePatchOf(met.object, edits);
    return [{ target, patch: merged ? printYaml(merged) : patch }];
  }

  function inPlace(outcome: Outcome): DocumentEdit[] {
    const origin = met.origin as Origin;
    const { path, index, document, within } = origin;
    const edits = editsOf(outcome).map((edit) => ({ ...edit, path: [...within, ...edit.path] }));
    const text =
      values.markedInside(origin, outcome.assignments) ?? editInPlace(document, edits, job.findings);
    return [{ path, index, text }];
  }

  return {
    present: () => (isValuesFile ? {} : values.present()),
    text: controller.inline(met, surroundings).text,
    isOverridden(path) {
      if (isValuesFile || met === resource) return false;
      const [before, after] = [values, valuesOf(resource)].map((each) => getAt(each.present(), path));
      // Helm merges maps, and so does a patch.
      return !isData(after) && !isDeepStrictEqual(before, after);
    },
    lastPatches(assignments) {
      const operations = operationsOfEdits(resource.object, valuesOf(resource).edits(assignments));
      return operations.length > 0 ? [patchFor([{ ...met, namespace: null }], operations)] : [];
    },
    patchesFor(short, all) {
      const seen = short.filter(({ workload }) => patching?.sees(resource, workload, true));
      return patchesInRelease(seen, all, placeholders);
    },
    changes(outcome) {
      const own = isValuesFile ? asPatches(patchEdits(outcome.patches)) : [];
      // A Component that is listed must exist, even with nothing left to patch.
      const isNeeded = own.length > 0 || (isValuesFile && listsComponent(build, job));
      return {
        values: () => [...outcome.assignments],
        patches: () => asPatches(editsOf(outcome)),
        edits: () => inPlace(outcome),
        postRender: isNeeded ? own : undefined,
      };
    },
  };
}
