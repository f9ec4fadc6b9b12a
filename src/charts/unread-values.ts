import { posix } from 'node:path';
import { asDoubt, type Diagnostic, type Position, warning } from '../diagnostics/diagnostic.js';
import { digest } from '../io/cache.js';
import type { Located } from '../io/read.js';
import type { Context } from '../repo/context.js';
import { filesOf, unpack } from './fetch/chart-files.js';
import { openChart } from './fetch/chart.js';
import type { ChartReference } from './release.js';

export function unreadValues(cause: string, at?: Position): Diagnostic {
  const message = `${cause}, so tolerate cannot prove that nothing is lost: a list in those values could replace the generated list, or be replaced by it`;
  const fix =
    'if it holds tolerations, or turns pods on, list a readable copy under helm.values. Give placeholders for secrets in helm.stubs';
  return asDoubt(warning('values-not-read', message, fix, at));
}

/** The text of a file inside a chart, be that a folder, an archive or remote. */
export async function fileOfChart(
  chart: ChartReference,
  name: string,
  context: Context,
): Promise<string | undefined> {
  const { path } = await openChart(chart, context);
  const files = await context.once(['chart files', path], async () => unpack(await filesOf(path), path));
  return files.get(posix.normalize(name))?.toString();
}

/** `--set-file`. Renders are cached by their flags, so a hash of the content goes first, and is outranked. */
export const setFileFlags = (name: string, file: Located, { files }: Context): string[] => [
  `--set-string=${name}=sha${digest([files.read(file)])}`,
  `--set-file=${name}=${file.path.replace(/[\\,]/g, '\\$&')}`,
];
