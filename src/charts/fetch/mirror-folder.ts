import { basename, dirname, join } from 'node:path';
import { toolFailure } from '../../diagnostics/failure.js';
import { showPath } from '../../io/paths.js';
import { kindOf, namesIn } from '../../io/read.js';
import { type Data, listAt, textAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import type { Mirror } from '../../spec/model.js';
import { type Address, archiveName, describeWanted } from './address.js';
import { dataOf, nameAndVersionIn } from './chart-tree.js';
import { isWanted, newestFirst } from './versions.js';

/** A chart on this machine, and the version that its name or its Chart.yaml gives. */
interface Copy {
  path: string;
  version: string;
  name?: string;
}

function unpackedAt(path: string, context: Context): Copy[] {
  const file = join(path, 'Chart.yaml');
  return kindOf(file) === 'file' ? [{ path, ...nameAndVersionIn(context.files.read({ path: file })) }] : [];
}

function indexed(folder: string, name: string, context: Context): Copy[] {
  const path = join(folder, 'index.yaml');
  if (kindOf(path) !== 'file') return [];
  const index: Data = context.once(['mirror index', path], () => dataOf(context.files.read({ path })));
  return listAt(index, 'entries', name).flatMap((entry) => {
    const url = String(listAt(entry, 'urls')[0]);
    const found = [join(folder, url), join(folder, basename(url))].find((each) => kindOf(each) === 'file');
    return found ? { path: found, version: textAt(entry, 'version') ?? '' } : [];
  });
}

function copiesIn(folder: string, name: string, context: Context): Copy[] {
  const archives = context
    .once(['mirror folder', folder], () => namesIn(folder))
    .filter((file) => file.startsWith(`${name}-`) && file.endsWith('.tgz') && archiveName(file).name === name)
    .map((file) => ({ path: join(folder, file), version: archiveName(file).version ?? '' }));
  return [...unpackedAt(join(folder, name), context), ...archives, ...indexed(folder, name, context)];
}

/** The path of a chart in a mirror's folder: the version that is wanted, or else the highest. */
export function findInFolder(
  address: Address,
  { folder, rest, at }: Mirror & { folder: string; rest: string },
  context: Context,
): string {
  const { name } = address;
  const whole = join(folder, rest.replace(/\?.*/, ''));
  if (kindOf(whole) === 'file') return whole;
  const copies = [
    ...unpackedAt(folder, context).filter((copy) => rest === '' || copy.name === name),
    ...(rest === '' ? [] : copiesIn(dirname(whole), name, context)),
    ...copiesIn(folder, name, context),
  ];
  const sorted = newestFirst(copies, (copy) => copy.version);
  const chosen = sorted.find((copy) => isWanted(copy.version, address)) ?? sorted[0];
  if (chosen) return chosen.path;
  const shown = showPath(folder);
  const message = `cannot get ${describeWanted(address)} of ${name}: the mirror ${shown} ${kindOf(folder) ? 'does not have it' : 'does not exist'}`;
  const fix = `put it there as ${shown}/${name}/Chart.yaml or ${shown}/${name}-VERSION.tgz, as "helm pull" writes it`;
  throw toolFailure('chart-unavailable', message, fix, address.at ?? at);
}
