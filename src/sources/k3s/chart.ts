import type { ChartReference } from '../../charts/release.js';
import { textAt } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';

/** Where a HelmChart gets its chart. Undefined where only the cluster can, as for those that k3s serves itself. */
export function chartOf({ object, name: release, at }: Resource): ChartReference | undefined {
  const [archive, name, repo, version] = ['chartContent', 'chart', 'repo', 'version'].map(
    (key) => textAt(object, 'spec', key) || undefined,
  );
  if (archive) return { name: `${release}.tgz`, archive, at };
  if (!name || `${repo}${name}`.includes('%{')) return undefined;
  if (repo) return { name, repo, version, at };
  if (name.startsWith('oci://')) return { name, version, at };
  return /^https?:\/\//.test(name) ? { name, at } : undefined;
}
