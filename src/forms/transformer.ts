import type { Data } from '../kube/path.js';
import { printYaml } from '../yaml/print.js';

const PATCHES = 'patches.yaml';

/**
 * The files of a folder that a kustomization can list under `transformers`. `print` gives a file its header.
 * The transformers of one kustomization may not share a name, so those of a `unit` have its name.
 */
export function transformerFiles(
  patches: readonly object[],
  print: (value: Data) => string = printYaml,
  unit = 'tolerations',
): Map<string, string> {
  const documents = patches.map((patch, index) =>
    print({
      apiVersion: 'builtin',
      kind: 'PatchTransformer',
      metadata: { name: `${unit}-${index + 1}` },
      ...patch,
    }),
  );
  const resources = documents.length > 0 ? [PATCHES] : [];
  return new Map([
    [
      'kustomization.yaml',
      print({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources }),
    ],
    ...resources.map((name) => [name, documents.join('---\n')] as const),
  ]);
}
