import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { type Data, dataAt, listAt, textAt } from '../../kube/path.js';
import { describe } from '../../kube/workload.js';
import { unread, unreadOf } from '../../repo/field-table.js';
import type { Resource } from '../../repo/objects.js';
import type { Repository } from '../../repo/repository.js';
import { ARTIFACT_GENERATOR_FIELDS } from './fields.js';

/** One `copy` of an ArtifactGenerator. Paths start and end with a slash, also those of files. */
export interface Copy {
  from: string;
  to: string;
  exclude: string[];
  strategy: string;
  /** The entry of `sources` that it reads. */
  source: Data;
  generator: Resource;
}

function copyOf(entry: unknown, generator: Resource): Copy {
  const [from = '', to = ''] = ['from', 'to'].map((key) => textAt(entry, key));
  const pathOf = (typed: string): string => posix.join('/', typed.replace(/^@[^/]+|\*\*$/g, ''), '/');
  // As with cp, what is copied to a folder keeps its name there.
  const name = to.endsWith('/') && !from.endsWith('**') ? posix.basename(pathOf(from)) : '';
  const alias = /^@([^/]+)/.exec(from)?.[1];
  const sources = listAt(generator.object, 'spec', 'sources');
  return {
    from: pathOf(from),
    to: posix.join(pathOf(to), name, '/'),
    exclude: listAt(entry, 'exclude').map(String),
    strategy: textAt(entry, 'strategy') ?? 'Overwrite',
    source: dataAt(sources.find((each) => textAt(each, 'alias') === alias)),
    generator,
  };
}

/** What is copied into the artifact of a reference, in order. Each cluster's generator may make the same copy. */
export function copiesInto(reference: unknown, repository: Repository): Copy[] {
  if (textAt(reference, 'kind') !== 'ExternalArtifact') return [];
  const all = repository.ofKind('ArtifactGenerator').flatMap((generator) =>
    listAt(generator.object, 'spec', 'artifacts')
      .filter((artifact) => textAt(artifact, 'name') === textAt(reference, 'name'))
      .flatMap((artifact) => listAt(artifact, 'copy').map((entry) => copyOf(entry, generator))),
  );
  const keys = all.map((copy) => JSON.stringify({ ...copy, generator: undefined }));
  return all.filter((_, index) => keys.lastIndexOf(keys[index] as string) === index);
}

export function unreadCopy({ generator, from, to }: Copy): Diagnostic {
  const cause = `what the artifact of ${describe(generator)} holds at ${to.slice(0, -1)}, to which it also copies ${from.slice(0, -1)}`;
  return unread(cause, 'check by hand that this neither adds a pod nor changes where one runs', generator.at);
}

export const unreadOfGenerator = ({ generator }: Copy): Diagnostic[] =>
  unreadOf(generator, generator.object.spec, ARTIFACT_GENERATOR_FIELDS);

/** The copy that makes a folder of an artifact, those that then put more into it, and its way from the top of the repository. */
export function folderIn(copies: Copy[], path: string): { main?: Copy; more: Copy[]; way: string } {
  const wanted = posix.join('/', path, '/');
  const main = copies.findLast(({ to }) => wanted.startsWith(to));
  return {
    main,
    more: copies.filter(
      (each) => each !== main && (each.to.startsWith(wanted) || wanted.startsWith(each.to)),
    ),
    way: main ? `.${main.from}${wanted.slice(main.to.length)}` : path,
  };
}

/** Whether a file, given by its way from the top of the repository, is copied to a path of the artifact. */
export function isCopiedTo({ from, to, exclude }: Copy, way: string, path: string): boolean {
  const own = posix.join('/', way, '/');
  const rest = own.slice(from.length);
  const isExcluded = (name: string): boolean =>
    exclude.some((glob) => picomatch.isMatch(name, glob, { dot: true, basename: !glob.includes('/') }));
  return (
    own.startsWith(from) &&
    posix.join('.', to, rest) === posix.join('.', path, '/') &&
    ![own.slice(1, -1), rest.slice(0, -1)].some(isExcluded)
  );
}
