import type { Form } from './form.js';
import type { OutputFiles, Layout } from './layout.js';
import type { Patch } from './patches.js';

export const componentFiles = (layout: Layout, patches: readonly Patch[], folder = ''): OutputFiles =>
  new Map([[`${folder}kustomization.yaml`, layout.render('component.yaml', { patches })]]);

/** A Kustomize Component, for a kustomization above the source. */
export const COMPONENT: Form = {
  name: 'component',
  mainFile: 'kustomization.yaml',
  sign: /\bkind\W+Component\b/,
  write: (changes, layout) => ({ files: componentFiles(layout, changes.patches()) }),
};
