import type { Files, Layout } from './layout.js';
import type { Patch } from './patches.js';

/** An overlay of a kustomization, which `base` leads to from the overlay's folder. */
export const emitOverlay = (layout: Layout, base: string, patches: readonly Patch[]): Files =>
  new Map([['kustomization.yaml', layout.render('overlay.yaml', { resources: [base], patches })]]);

/** Kustomize cuts a stream at each `---` before it parses, and so cannot read a directive. */
export const forKustomize = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/^\uFEFF?(?:%YAML .*\n)?/gm, '');

function commonFolder(paths: readonly string[][]): number {
  const [first = []] = paths;
  const differs = first.findIndex((part, index) =>
    paths.some((path) => path[index] !== part || index === path.length - 1),
  );
  return Math.max(differs, 0);
}

/** An overlay of plain manifests. It holds copies, since Kustomize loads no file outside its folder. */
export function emitOverlayOfCopies(
  layout: Layout,
  manifests: readonly { path: string; text: string }[],
  patches: readonly Patch[],
): Files {
  const parts = manifests.map(({ path }) => path.split(/[/\\]/));
  const shared = commonFolder(parts);
  const copies = manifests.map(({ path, text }, index) => {
    // With the header, a JSON file is YAML.
    const name = (parts[index] ?? [])
      .slice(shared)
      .join('/')
      .replace(/(?<!\.ya?ml)$/, '.yaml');
    return layout.copy(`resources/${name}`, path, forKustomize(text));
  });
  const resources = copies.map(([name]) => name);
  return new Map([['kustomization.yaml', layout.render('overlay.yaml', { resources, patches })], ...copies]);
}
