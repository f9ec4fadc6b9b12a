import { basename, dirname, join } from 'node:path';
import { error } from '../../diagnostics/diagnostic.js';
import { InputError, ToolError } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { findTool, missingTool, runProgram } from '../../io/process.js';
import { kindOf, notFound } from '../../io/read.js';
import { withShadow } from '../../io/shadow.js';
import { isData, type Data } from '../../kube/path.js';
import type { DescribedRelease } from '../../spec/model.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream } from '../../yaml/stream.js';
import { listAt, textAt } from '../gitops/objects.js';

/** One release of what `helmfile build` prints: templates, bases and inheritance are resolved. */
export interface StateRelease {
  name: string | null;
  namespace: string | null;
  release: Data;
  state: Data;
  /** The helmfile that has it, from whose folder its paths start. */
  file: string;
}

export interface BuildOptions {
  flags?: string[];
  /** Files to be seen that are not on disk, by physical path. */
  standIns?: ReadonlyMap<string, string>;
  /** The folders of other helmfiles that lead to them. */
  through?: string[];
}

const DEFAULT_NAMES = ['helmfile.yaml', 'helmfile.yaml.gotmpl', 'helmfile.d'];
const ENVIRONMENT = { HELMFILE_UPGRADE_NOTICE_DISABLED: 'true', HELMFILE_DISABLE_HOOKS: 'true' };

function releasesIn(text: string, realPath: (path: string) => string): StateRelease[] {
  return [...splitStream(text, 'helmfile build')].flatMap((document) => {
    const source = /^# +Source: (.*)/m.exec(document.text)?.[1];
    const state = source && loadDocument(document);
    if (!isData(state)) return [];
    return listAt(state, 'releases')
      .filter(isData)
      .map((release) => ({
        name: textAt(release, 'name') ?? null,
        namespace: textAt(state, 'namespace') ?? textAt(release, 'namespace') ?? null,
        release,
        state,
        file: realPath(source as string),
      }));
  });
}

/**
 * Runs `helmfile build`, which fetches no chart and decrypts no release's secrets. It runs in a shadow of the
 * helmfile's folder, since older versions run top-level hooks even so.
 */
export function buildState(
  { file, environment }: DescribedRelease,
  { flags = [], standIns = new Map(), through = [] }: BuildOptions = {},
): Promise<StateRelease[]> {
  if (!kindOf(file.path)) throw new InputError(notFound(file));
  const [helmfile, helm] = [findTool('helmfile'), findTool('helm')];
  if (!helmfile) throw missingTool('helmfile');
  if (!helm) throw missingTool('helm', ': helmfile needs it');
  const named = DEFAULT_NAMES.map((name) => join(file.path, name)).find(kindOf) ?? file.path;
  const path =
    kindOf(named) === 'folder' ? physicalPath(named) : join(physicalPath(dirname(named)), basename(named));

  return withShadow(
    standIns,
    [kindOf(path) === 'folder' ? path : dirname(path), ...through],
    async (shadowOf) => {
      const own = [
        `--file=${shadowOf(path)}`,
        `--helm-binary=${helm}`,
        `--environment=${environment ?? 'default'}`,
      ];
      const result = await runProgram(helmfile, ['build', ...own, '--no-color', ...flags], {
        cwd: shadowOf(dirname(path)),
        env: ENVIRONMENT,
      });
      const real = (text: string): string => text.replaceAll(shadowOf('/'), '');
      if (result.ok) return releasesIn(result.stdout, real);
      if (/no releases found/.test(result.stderr)) {
        const message = `${showPath(file.path)} has no release in the environment "${environment ?? 'default'}"`;
        const fix = 'name one of its environments, as in helmfile: {path: ..., environment: prod}';
        throw new InputError(error('no-release', message, fix, file.at));
      }
      const fix = `make "helmfile --file ${showPath(file.path)} build" work, with the variables that it needs exported`;
      throw new ToolError(
        error(
          'helmfile-failed',
          `helmfile cannot read ${showPath(file.path)}:\n${real(result.stderr)}`,
          fix,
          file.at,
        ),
      );
    },
  );
}
