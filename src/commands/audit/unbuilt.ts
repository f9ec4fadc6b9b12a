import { basename, join, resolve } from 'node:path';
import { startOf } from '../../diagnostics/diagnostic.js';
import { showPath } from '../../io/paths.js';
import { CHART_KIND } from '../../repo/objects.js';
import type { Reason } from '../../repo/scan/candidate.js';
import type { Discovery } from '../init/discover.js';
import { unreadFor, type Item } from './item.js';

/** What a scan passes over without knowing what is in it. */
const UNREAD: readonly Reason[] = ['unreadable', 'broken', 'link', 'templated'];

/** What may reach a cluster and is no object of any build: helmfile releases, charts that nothing deploys, and all that was not read. */
export function unbuiltItems({ survey, candidates }: Discovery): Item[] {
  const { repo, otherTools, deployed, deployersAt, kinds, contents } = survey;
  const placed = (file: string, line = 1): Pick<Item, 'path' | 'at'> => {
    const path = join(repo.root, file);
    return { path, at: { ...startOf(showPath(path)), line } };
  };
  const releases = candidates.flatMap(({ release }): Item[] => {
    const isOfApplication = deployersAt.get(release?.path ?? '')?.some(({ chart }) => chart);
    if (!release?.path || kinds.has(release.kind) || isOfApplication) return [];
    const { path, at } = placed(release.path);
    return [
      {
        ...release,
        path,
        at,
        release: { ...release, path },
        ...(release.kind === CHART_KIND && { chart: path }),
      },
    ];
  });
  // Where the deployers are known, their builds show the files that matter. Only a helmfile is in none of those.
  const mayMatter = (file: string): boolean =>
    !survey.knowsDeployers || (repo.files.has(file) && /^releases:/m.test(repo.read(file) ?? ''));
  const files = [...repo.passedOver]
    .filter(
      ([file, reason]) => UNREAD.includes(reason) && !contents.get(file)?.objects.length && mayMatter(file),
    )
    .map(([file, reason]) => ({
      ...placed(file),
      kind: 'file',
      name: basename(file),
      unread: unreadFor(reason),
    }));
  const tools = otherTools.map(({ file, line, kind, name, reason }) => ({
    ...placed(file, line),
    kind,
    name,
    unread: unreadFor(reason),
  }));
  const deployers = deployed.findings.map(({ message, fix, at }) => ({
    path: at ? resolve(at.file) : repo.root,
    at,
    kind: 'deployer',
    name: at ? basename(at.file) : null,
    unread: { cause: message.replace(/^not checked: /, ''), fix },
  }));
  return [...releases, ...files, ...tools, ...deployers];
}
