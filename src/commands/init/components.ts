import { basename, dirname } from 'node:path';
import { findManifests } from '../../io/find-files.js';
import { posixRelative } from '../../io/paths.js';
import { groupsOf } from '../../kube/memo.js';
import { dataAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import { claimName, shortName, validName } from '../../repo/names.js';
import type { Proposal, Unit } from '../../repo/unit.js';
import { writtenIn } from '../../repo/written.js';
import { isRouted } from '../../routes/index.js';
import type { Run } from '../run.js';

const MOST_FILES_LISTED = 3;

export type Proposed = Unit & { proposal: Proposal };

export interface Component extends Pick<Proposal, 'settings' | 'guess'> {
  name: string;
  step?: string;
  units: Proposed[];
}

/** The units that would share one component. */
export interface Group {
  name: string;
  home: string;
  units: Proposed[];
}

/** Some units of a group, with the name that its component would have. */
export interface Chosen {
  group: Group;
  name: string;
  units: Proposed[];
}

/** `home` counts from `folder`. */
export function groupUnits(units: readonly Unit[], folder: string): Group[] {
  const proposed = units.filter((each): each is Proposed => typeof each.proposal === 'object');
  const wholes = new Map(
    proposed.flatMap(({ proposal }) =>
      proposal.settings.kustomize ? [[proposal.home, proposal] as const] : [],
    ),
  );
  const isShared = new Set(
    proposed.flatMap(({ root = '', proposal }) => (wholes.has(root) ? [] : proposal.file)),
  );
  // A kustomization that is a source as a whole takes the files that nothing else deploys.
  for (const unit of proposed)
    if (unit.proposal.file && !isShared.has(unit.proposal.file))
      unit.proposal = wholes.get(unit.root ?? '') ?? unit.proposal;
  const groups = groupsOf(proposed, ({ proposal: { home, settings } }) => JSON.stringify([home, settings]));
  return [...groups.values()].map((members) => {
    const { name, home } = (members[0] as Proposed).proposal;
    return { name, home: posixRelative(folder, home), units: members };
  });
}

/** The value of a `manifests` key: a folder in place of its files, where `generate` would read the same workloads. */
function manifestsOf(files: readonly string[], folder: string, context: Context): string[] {
  const parent = dirname(files[0] ?? folder);
  const isAlike = (file: string): boolean => {
    const { resources, fault } = writtenIn(file, context);
    return (
      files.includes(file) ||
      (resources.length === 0 && !fault && /^apiVersion:/m.test(context.files.peek(file) ?? ''))
    );
  };
  const isWhole =
    files.length > MOST_FILES_LISTED &&
    parent !== folder &&
    files.every((file) => dirname(file) === parent) &&
    findManifests({ path: parent }, context.files).every((file) => dirname(file) === parent && isAlike(file));
  return (isWhole ? [parent] : files).map((path) => posixRelative(folder, path));
}

const fileOf = ({ proposal, path }: Proposed): string => proposal.file ?? path;

/** Some units of a group, by the kustomization that they must be confined to: one that is left out takes the same object. */
function byConfines({ units }: Group, chosen: readonly Proposed[]): Map<string | undefined, Proposed[]> {
  const taken = new Set(chosen);
  const shared = new Set(units.filter((each) => !taken.has(each) && each.root).map(fileOf));
  return groupsOf(chosen, (unit) =>
    isRouted(unit.proposal.settings) && shared.has(fileOf(unit)) ? unit.root : undefined,
  );
}

/** What a unit is called where its component is for one kustomization alone. */
export const confinedName = ({ root = '', proposal }: Proposed, name: string): string =>
  proposal.file ? shortName({ name: basename(root), home: root }) : `${validName(basename(root))}-${name}`;

/** The components for the chosen units of each group, sorted by name. */
export function componentsOf(chosen: readonly Chosen[], run: Run): Component[] {
  const { home: folder } = run;
  const taken = new Set(run.spec.targets.map(({ component }) => component.toLowerCase()));
  const isAdded = taken.size > 0;
  const components = chosen.flatMap(({ group, name: wanted, units: some }) =>
    [...byConfines(group, some)].map(([root, units]): Component => {
      const [first] = units as [Proposed];
      const { settings, release, guess, step } = first.proposal;
      const files = [...new Set(units.flatMap(({ proposal }) => proposal.file ?? []))].sort();
      // A file that is added may lie beside others that have a component.
      const own =
        isAdded && files.length === 1
          ? shortName({ name: '', home: posixRelative(folder, files[0] ?? '') })
          : wanted;
      const name = claimName(root ? confinedName(first, own) : own, taken);
      return {
        name,
        units,
        guess,
        step: step?.(`generated/${name}/values.yaml`),
        settings: {
          ...(files.length > 0 && { manifests: manifestsOf(files, folder, run) }),
          ...settings,
          ...(release && release !== name && { helm: { ...dataAt(settings, 'helm'), release } }),
          ...(root && { via: posixRelative(folder, root) }),
        },
      };
    }),
  );
  return components.sort((a, b) => (a.name < b.name ? -1 : 1));
}
