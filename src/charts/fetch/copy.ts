// A copy of a chart proves nothing about a release of another version.

import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { cached } from '../../io/cache.js';
import { unread } from '../../repo/field-table.js';
import { describeWanted } from './address.js';
import { type Chart, readStoredChart, unpack } from './chart-files.js';
import { versionIn } from './chart-tree.js';
import { isWanted } from './versions.js';
import type { Wanted } from './wanted.js';

export const versionOf = ({ path, digest }: Chart): Promise<string> =>
  cached(['version', digest], async () => {
    const { files } = readStoredChart(path);
    return versionIn((files.has('') ? await unpack(files, path) : files).get('Chart.yaml')?.toString() ?? '');
  });

/** `name` is what the user calls the copy. */
export async function copyDoubts(copy: Chart, name: string, wanted: Wanted): Promise<Diagnostic[]> {
  const { version, filter, tag, digest } = wanted;
  if (!(version ?? tag ?? digest)) return [];
  const has = await versionOf(copy);
  const fact = `the chart ${name} is version ${has}`;
  if (!version) {
    const cause = `${fact}, and only the registry can tell whether that is ${describeWanted(wanted)}`;
    return [unread(cause, 'deploy it by its version, or mirror it to an oci:// address')];
  }
  const cause = `${fact}, and ${version}${filter ? ` with the filter ${filter}` : ''} is deployed`;
  return isWanted(has, wanted) ? [] : [unread(cause, 'replace the copy with the version that is deployed')];
}
