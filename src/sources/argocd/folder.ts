// What the folder of a source adds to it: settings of its own, and the tool that reads it.

import { join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Files } from '../../io/files.js';
import { showPath } from '../../io/paths.js';
import { type Data, dataAt, isData, mergePatch } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { isSet, unread } from '../../repo/field-table.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import { loadStream } from '../../yaml/load.js';
import type { AppSource } from './source.js';

const TOOLS = ['helm', 'kustomize', 'directory', 'plugin'] as const;

/** Outside Argo CD's own namespace, an Application goes by its namespace too. */
export function overrideFilesOf({ template, near: { tree } }: AppSource, folder: string): string[] {
  const name = template.resolve(template.typedName).text;
  const { namespace } = template.found;
  const own = [...(namespace === 'argocd' ? [] : [`${namespace}_${name}`]), name]
    .map((each) => join(folder, `.argocd-source-${each}.yaml`))
    .find((path) => tree.has(path));
  return [join(folder, '.argocd-source.yaml'), own ?? []].flat().filter((path) => tree.has(path));
}

/** Argo CD drops the key of a tool under which nothing is set. */
const withoutIdleTools = (fields: Data): Data =>
  Object.fromEntries(
    Object.entries(fields).filter(
      ([key, value]) => key === 'plugin' || !isData(value) || Object.values(value).some(isSet),
    ),
  );

/** The fields of a source with the `.argocd-source*.yaml` files of a folder laid over them, and those files. */
export function withOverrides(
  source: AppSource,
  folder: string | undefined,
  own = source.typed,
): { fields: Data; overrides: { name: string; content: Data }[] } {
  const overrides = (folder ? overrideFilesOf(source, folder) : []).map((path) => {
    const name = showPath(path);
    const [content] = loadStream(source.near.tree.read({ path }), name, { readAs: 'helm' });
    return { name, content: dataAt(content) };
  });
  const merged = overrides.map(({ content }) => content).reduce(mergePatch, withoutIdleTools(own));
  const { chart, path, repoURL, targetRevision } = own;
  return { fields: { ...dataAt(merged), chart, path, repoURL, targetRevision }, overrides };
}

/** The tool that a source names, or else the one that its folder shows. A kustomization beats a chart. */
export function toolOf(fields: Data, folder: string, files: Files): (typeof TOOLS)[number] {
  const named = TOOLS.find((tool) => isData(fields[tool]));
  if (named) return named;
  if (kustomizationIn(folder, files)) return 'kustomize';
  return files.kindOf(join(folder, 'Chart.yaml')) ? 'helm' : 'directory';
}

/** Up to version 3.4, an empty key in a list of sources still chooses the tool. */
export function doubtOfTool({ typed, path, template, near }: AppSource, folder: string): Diagnostic[] {
  const { found } = template;
  const older = toolOf(typed, folder, near.tree.files);
  const newer = toolOf(withoutIdleTools(typed), folder, near.tree.files);
  if (older === newer || !path.includes('sources')) return [];
  const cause = `whether ${describe(found)} reads ${showPath(folder)} as ${older} or as ${newer}, in which versions of Argo CD differ`;
  return [unread(cause, `take the empty key "${older}" out`, found.at)];
}
