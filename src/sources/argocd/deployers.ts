import { dirname, join } from 'node:path';
import picomatch from 'picomatch';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { isWithin, posixRelative, showPath } from '../../io/paths.js';
import { type Data, dataAt, listAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import type { Context } from '../../repo/context.js';
import { componentsOf, type Deployer, type Site } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { isOurFolder } from '../../repo/generated.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import type { Resource } from '../../repo/objects.js';
import { topFor } from '../../repo/remotes.js';
import { pinnedAt } from '../../repo/revisions.js';
import { chartsOfDeployers, objectsOfChart } from './app-of-apps.js';
import { templatesOf, withoutRepeats } from './applications.js';
import { unreadOfApplication } from './fields.js';
import { doubtOfTool, overrideFilesOf, toolOf, withOverrides } from './folder.js';
import { takesPath } from './generators.js';
import { GROUP, KINDS } from './index.js';
import { readRelease } from './release.js';
import { type AppSource, sourcesOf } from './source.js';
import { plainValueFilesOf } from './value-files.js';
import { ignoredDifference } from './withheld.js';
import { replacesObjects, whoseIs } from './written.js';

export const kinds = { [GROUP]: KINDS };

/** As the repo server edits the kustomization before it builds it. */
function amended(own: Data, settings: Data, folder: string, context: Context): Data {
  const images = listAt(settings, 'images').map((image) => {
    const [, name, newName, newTag, digest] =
      /^(?:([^=]+)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$/.exec(String(image)) ?? [];
    return { name: name ?? newName, ...(name && { newName }), newTag, digest };
  });
  const added = {
    patches: listAt(settings, 'patches'),
    components: componentsOf(settings, folder, context),
    images,
  };
  const all = { ...own };
  for (const key of ['namePrefix', 'nameSuffix', 'namespace']) if (settings[key]) all[key] = settings[key];
  for (const [key, items] of Object.entries(added)) all[key] = [...new Set([...listAt(own, key), ...items])];
  return all;
}

/** Tells which files of a plain folder Argo CD takes. In its globs a `*` also stands for a slash, and braces need no comma. */
function takerOf(settings: Data): (name: string) => boolean {
  const matcher = (key: string, otherwise: boolean): ((name: string) => boolean) => {
    // A parameter that only the cluster knows may include any file, and need not exclude one.
    const glob = textAt(settings, key)
      ?.replace(/\{\{[^{}]*\}\}/g, otherwise ? '*' : '?unknown?')
      .replace(/\{([^{},]*)\}/g, '$1')
      .replace(/\*+/g, '*');
    return glob ? picomatch(glob, { bash: true, dot: true }) : () => otherwise;
  };
  const [includes, excludes] = [matcher('include', true), matcher('exclude', false)];
  return (name) =>
    /\.(?:ya?ml|json)$/.test(name) &&
    (settings.recurse === true || !name.includes('/')) &&
    includes(name) &&
    !excludes(name);
}

function ofPlainFolder(path: string, settings: Data, { repository, tree }: Site): Partial<Deployer> {
  const takes = takerOf(settings);
  // Argo CD also reads hidden files and symlinks, and passes over those that hold no object.
  const hidden = repository.unlistedBelow(path).filter((file) => /^kind:/m.test(repository.peek(file)));
  return {
    parts: [...repository.filesBelow(path), ...hidden].filter(
      (file) =>
        takes(file.slice(path.length + 1)) && !repository.peek(file).includes('+argocd:skip-file-rendering'),
    ),
    // Argo CD passes over YAML that is no object, as a spec and values are.
    sweeps: (folder) =>
      isWithin(folder, path) &&
      kustomizationIn(folder, tree.files) !== undefined &&
      takes(posixRelative(path, join(folder, 'kustomization.yaml'))),
  };
}

/** What the tool that reads a folder makes of it. */
function ofFolder(source: AppSource, path: string, site: Site): Partial<Deployer> {
  const { context, files } = site.tree;
  const { template, typed, pin } = source;
  const { found } = template;
  const { fields } = withOverrides(source, path, template.known(typed));
  const findings = [
    ...unreadOfApplication(found, fields),
    ...template.findings(typed.kustomize),
    ...template.overrides(),
    ...doubtOfTool(source, path),
    ...(pin ? [pinnedAt(found, pin)] : []),
  ];
  const tool = isOurFolder(path, context) ? 'kustomize' : toolOf(fields, path, files);
  const settings = dataAt(fields, tool);
  if (tool === 'directory') return { findings, ...ofPlainFolder(path, settings, site) };
  if (tool === 'kustomize')
    return Object.keys(settings).length > 0
      ? {
          findings,
          labels: dataAt(settings, 'commonLabels'),
          amend: (own) => amended(own, settings, path, context),
        }
      : { findings };
  const cause = `what ${describe(found)} renders from ${showPath(path)} with ${tool === 'helm' ? 'helm' : 'a plugin'}`;
  const doubt = unread(cause, 'check that by hand, or have the plugin run "tolerate inject"', found.at);
  if (tool === 'plugin') return { isOpaque: true, findings: [doubt] };
  async function rendered(): Promise<Resource[]> {
    const reading = readRelease(source);
    const { listed, inline = [], above = [] } = await reading.stack({ path });
    return objectsOfChart({ ...reading, values: [...listed, ...inline, ...above] }, path, site);
  }
  return {
    isOpaque: true,
    parts: [],
    chart: { values: plainValueFilesOf(source, fields, path) },
    ...(chartsOfDeployers(site).has(path) ? { findings, objects: rendered } : { findings: [doubt] }),
  };
}

/** A folder of this repository that a source may take. */
type Taken = { source: AppSource; path: string; isCertain: boolean };

function foldersOf(source: AppSource, { repository, cluster }: Site): Taken[] {
  const { template, typed } = source;
  const { path: way, chart, repoURL = '' } = template.known(typed, false);
  const whose = whoseIs(String(repoURL), repository);
  if (typeof way !== 'string' || chart || whose === 'theirs') return [];
  const { pattern } = template.placeholders;
  const from = topFor(String(repoURL), repository) ?? dirname(template.found.origin?.path ?? cluster);
  const isCertain = whose === 'ours' && way.search(pattern) === -1;
  return repository.foldersLike(way, pattern, from).map((path) => ({ source, path, isCertain }));
}

function deployerOf({ source, path, isCertain }: Taken, site: Site): Deployer {
  const { found: resource, name, namespace } = source.template;
  const problems: Diagnostic[] = [];
  const isEditable = resource.kind === 'Application' && !source.pin && kustomizationIn(path, site.tree.files);
  const fields = { path: [...source.path, 'path'], components: [...source.path, 'kustomize', 'components'] };
  const byTool = collecting(problems, () => ofFolder(source, path, site));
  return {
    path,
    at: resource.at,
    name: `Application ${name}${resource.at ? ` of ${resource.at.file}` : ''}`,
    standing: isCertain ? 'certain' : 'unsure',
    cluster: site.cluster,
    namespace,
    parent: site.parent,
    resource,
    ...(isEditable && { fields }),
    findings: problems.map(({ message, fix, at }) => unread(message, fix, at)),
    replaces: replacesObjects(resource),
    withholds: (object) => ignoredDifference(resource, object),
    ...(byTool ?? { isOpaque: true }),
  };
}

export function read(resource: Resource, site: Site): Deployer[] {
  const { repository } = site;
  const taken = templatesOf(resource, repository)
    .flatMap((template) => sourcesOf(template, site))
    .flatMap((source) => foldersOf(source, site));
  // Applications that are given the same objects count once.
  const all = withoutRepeats(taken, ({ source, path }) => [
    path,
    source.template.namespace,
    source.template.known(source.typed),
    overrideFilesOf(source, path),
  ]).map((each) => deployerOf(each, site));
  const [first] = all;
  if (!first || !JSON.stringify(resource.object).includes('"git":')) return all;
  const sweeps = (path: string): boolean =>
    takesPath(resource, repository, path) || first.sweeps?.(path) === true;
  return all.with(0, { ...first, sweeps });
}

/** A chart of Applications that nothing deploys is how a cluster starts, by hand and with its own values. */
export const others = (site: Site): Deployer[] =>
  [...chartsOfDeployers(site).keys()].map((path) => ({
    path,
    parts: [],
    name: `the chart ${showPath(path)}`,
    standing: 'orphan',
    cluster: path,
    findings: [],
    isOpaque: true,
    objects: () => objectsOfChart({ name: 'release' }, path, site),
  }));
