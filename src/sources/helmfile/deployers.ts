import { dirname, join, resolve } from 'node:path';
import { startOf } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { type Data, textAt } from '../../kube/path.js';
import type { Deployer, Site } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { type Repository } from '../../repo/repository.js';
import { environmentsOf, filledFor, helmfilesAmong, isFolderOfObjects, readTyped } from './typed.js';

const CHANGING = 'jsonPatches strategicMergePatches transformers postRenderer values inherit'.split(' ');

/** A release whose chart is a folder of objects deploys those, after patches and transformers that only helmfile applies. */
function deployerOf(typed: Data, file: string, environment: string, repository: Repository): Deployer[] {
  const [name, chart = '\0', namespace] = ['name', 'chart', 'namespace'].map((key) => {
    const text = textAt(typed, key);
    return text && filledFor(text, typed, environment);
  });
  const path = physicalPath(resolve(dirname(file), chart));
  if (!isFolderOfObjects(path, repository.context.files)) return [];
  const at = startOf(showPath(file));
  const changes = CHANGING.filter((key) => typed[key]);
  const cause = `what the release ${name} does to ${showPath(path)} with its ${listed(changes)}`;
  const fix = 'check the pods that "helmfile template" prints';
  const findings = changes.length > 0 ? [unread(cause, fix, at)] : [];
  const place =
    environment === 'default'
      ? { cluster: dirname(file) }
      : { cluster: join(dirname(file), environment), clusterName: environment };
  const own = `the release ${name} of ${at.file}`;
  return [{ path, at, name: own, standing: 'certain', namespace, findings, ...place }];
}

export const others = ({ repository }: Site): Deployer[] =>
  helmfilesAmong(repository.files, repository).flatMap((file) =>
    environmentsOf(file, repository).flatMap((environment) =>
      (readTyped(file, repository)?.releases ?? []).flatMap((typed) =>
        deployerOf(typed, file, environment, repository),
      ),
    ),
  );
