import { dirname, join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting, InputError } from '../../diagnostics/failure.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { findManifests } from '../../io/find-files.js';
import { showPath } from '../../io/paths.js';
import type { DeployerReader } from '../../repo/deployer.js';
import { isGenerated } from '../../repo/generated.js';
import type { FileReference } from '../../spec/model.js';

export const start: DeployerReader['start'] = ({ source }, { repository, tree }) => {
  if (source.type !== 'manifests') return undefined;
  const partsOf = (pattern: FileReference): string[] => {
    const problems: Diagnostic[] = [];
    const found = collecting(problems, () => findManifests(pattern, tree.files));
    if (found) return found.map((file) => tree.files.physical(file));
    const folders = repository.folders().map((each) => showPath(join(repository.root, each)));
    const fix = chooseFrom(showPath(pattern.path), folders);
    throw new InputError(problems.map((each) => ({ ...each, fix })));
  };
  const parts = source.paths.flatMap(partsOf).filter((file) => !isGenerated(file, tree.context));
  return { path: dirname(parts[0] ?? repository.root), parts };
};
