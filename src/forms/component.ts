import type { Files, Layout } from './layout.js';
import type { Patch } from './patches.js';

/** A Kustomize Component, in the component's folder or in one below it. */
export const emitComponent = (layout: Layout, patches: readonly Patch[], folder = ''): Files =>
  new Map([[`${folder}kustomization.yaml`, layout.render('component.yaml', { patches })]]);
