// What each field of an Application means for the pods, from the types of argoproj.io/v1alpha1.

import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Data } from '../../kube/path.js';
import { unreadOf, type FieldTable } from '../../repo/field-table.js';
import type { Resource } from '../../repo/objects.js';
import { specOf } from './written.js';

export const APPLICATION_FIELDS: FieldTable = {
  applied: 'source sources sourceHydrator.drySource destination ignoreDifferences',
  harmless: 'project syncPolicy info revisionHistoryLimit sourceHydrator.syncSource sourceHydrator.hydrateTo',
};

export const SET_FIELDS: FieldTable = {
  applied: 'generators template templatePatch goTemplate syncPolicy ignoreApplicationDifferences',
  harmless: 'strategy preservedFields goTemplateOptions applyNestedSelectors',
};

export const SOURCE_FIELDS: FieldTable = {
  applied: `repoURL path chart ref plugin
    helm.valueFiles helm.values helm.valuesObject helm.parameters helm.fileParameters helm.ignoreMissingValueFiles
    helm.releaseName helm.namespace helm.kubeVersion helm.apiVersions helm.skipSchemaValidation
    kustomize.namePrefix kustomize.nameSuffix kustomize.namespace kustomize.patches kustomize.components
    kustomize.ignoreMissingComponents kustomize.images
    directory.recurse directory.include directory.exclude`,
  harmless: `targetRevision tagPrefix name helm.version helm.passCredentials helm.skipCrds helm.skipTests
    kustomize.version kustomize.replicas kustomize.commonLabels kustomize.commonAnnotations kustomize.forceCommonLabels
    kustomize.forceCommonAnnotations kustomize.commonAnnotationsEnvsubst kustomize.labelWithoutSelector
    kustomize.labelIncludeTemplates directory.jsonnet`,
  unread: 'kustomize.kubeVersion kustomize.apiVersions directory.disableExtensionFilter',
};

/** What is not read of an object, or of one of its sources. */
export const unreadOfApplication = (found: Resource, source: Data): Diagnostic[] => [
  ...(found.kind === 'ApplicationSet' ? unreadOf(found, found.object.spec, SET_FIELDS) : []),
  ...unreadOf(found, specOf(found), APPLICATION_FIELDS),
  ...unreadOf(found, source, SOURCE_FIELDS),
];

/** What a templatePatch may set with no bearing on pods. */
export const HARMLESS_PATCH: FieldTable = {
  applied: '',
  harmless:
    'metadata.labels metadata.annotations metadata.finalizers spec.project spec.syncPolicy spec.info spec.revisionHistoryLimit',
};
