import { dirname, resolve } from 'node:path';
import { startOf } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { textAt } from '../../kube/path.js';
import type { Deployer, Site } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { helmfilesAmong, isFolderOfObjects, readTyped } from './typed.js';

const CHANGING = 'jsonPatches strategicMergePatches transformers postRenderer values inherit'.split(' ');

/** A release whose chart is a folder of objects deploys those, after patches and transformers that only helmfile applies. */
export function others({ repository }: Site): Deployer[] {
  return helmfilesAmong(repository.files, repository).flatMap((file) =>
    (readTyped(file, repository)?.releases ?? []).flatMap((typed): Deployer[] => {
      const name = `the release ${textAt(typed, 'name')}`;
      const path = physicalPath(resolve(dirname(file), textAt(typed, 'chart') ?? '\0'));
      if (!isFolderOfObjects(path, repository.context.files)) return [];
      const at = startOf(showPath(file));
      const changes = CHANGING.filter((key) => typed[key]);
      const cause = `what ${name} does to ${showPath(path)} with its ${listed(changes)}`;
      const fix = 'check the pods that "helmfile template" prints';
      const findings = changes.length > 0 ? [unread(cause, fix, at)] : [];
      const cluster = dirname(file);
      return [{ path, at, name: `${name} of ${at.file}`, standing: 'certain', cluster, findings }];
    }),
  );
}
