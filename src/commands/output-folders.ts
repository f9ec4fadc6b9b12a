import { basename, dirname, join } from 'node:path';
import { POST_RENDER } from '../forms/form.js';
import type { FormName } from '../forms/name.js';
import type { Files } from '../io/files.js';
import { readLedger } from '../io/ledger.js';
import { kustomizationIn } from '../repo/kustomization.js';
import { routeOf } from '../routes/index.js';
import { namesEnvironment, pathIn } from '../spec/environment-paths.js';
import type { Spec, Target } from '../spec/model.js';

/** The folder, beside a source, for its output. */
export const NEAR = 'tolerate';

const folderIn = (output: string, { environment, component }: Target): string =>
  join(namesEnvironment(output) ? pathIn(output, environment) : join(output, environment ?? ''), component);

/** The kustomization that a target is deployed through, or lies in. A repository may ship no other folder. */
function homeOf({ via, source }: Target, files: Files): string | undefined {
  const path = (via ?? source.paths[0])?.path;
  return (
    path &&
    [path, dirname(path)].find(
      (folder) => files.kindOf(folder) === 'folder' && kustomizationIn(folder, files),
    )
  );
}

/** The places of a target's output, the usual one first. It has a second where the spec names none. */
export function placesOf(target: Target, spec: Spec, output: string, files: Files): string[] {
  if (target.output) return [target.output];
  const far = folderIn(output, target);
  const isFree = output === join(spec.folder, 'generated') && !routeOf(target).replacesSource;
  const home = isFree && homeOf(target, files);
  if (!home) return [far];
  const near = folderIn(join(home, NEAR), target);
  return target.routes?.includes('component') ? [near, far] : [far, near];
}

/** The route whose output is in a folder. */
export function routeIn(folder: string, { routes }: Target, files: Files): FormName | undefined {
  const written = routes
    ? (readLedger(folder)?.files ?? []).filter((name) => !name.includes(POST_RENDER))
    : [];
  return routes?.find((emit) => {
    const { mainFile, sign = /^/ } = routeOf({ emit });
    return written.some(
      (name) => basename(name) === mainFile && sign.test(files.peek(join(folder, name)) ?? ''),
    );
  });
}
