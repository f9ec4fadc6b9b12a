import type { Form } from './form.js';
import type { Layout } from './layout.js';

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

/** Kustomize loads no file outside its folder, so plain manifests are copied. */
function copiesOf(layout: Layout, manifests: readonly { path: string; text: string }[]): [string, string][] {
  const parts = manifests.map(({ path }) => path.split(/[/\\]/));
  const shared = commonFolder(parts);
  return manifests.map(({ path, text }, index) => {
    // With the header, a JSON file is YAML.
    const name = (parts[index] ?? [])
      .slice(shared)
      .join('/')
      .replace(/(?<!\.ya?ml)$/, '.yaml');
    return layout.copy(`resources/${name}`, path, forKustomize(text));
  });
}

/** A kustomization to deploy in place of the source. */
export const OVERLAY: Form = {
  name: 'overlay',
  mainFile: 'kustomization.yaml',
  write(changes, layout) {
    const base = changes.base();
    const copies = typeof base === 'string' ? [] : copiesOf(layout, base);
    const resources = typeof base === 'string' ? [base] : copies.map(([name]) => name);
    const kustomization = layout.render('overlay.yaml', { resources, patches: changes.patches() });
    return { files: new Map([['kustomization.yaml', kustomization], ...copies]) };
  },
};
