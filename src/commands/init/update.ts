import { type Data, getAt } from '../../kube/path.js';
import type { Spec, Target } from '../../spec/model.js';
import { type Edit, editDocument } from '../../yaml/edit/index.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream } from '../../yaml/stream.js';
import type { Gaps } from '../world.js';
import type { Component } from './components.js';

/** The environments that a new component is for: those of the components that the same clusters get. Undefined where that is unclear. */
export function environmentsOf({ units }: Component, { covered, jobs }: Gaps, spec: Spec): Data | undefined {
  const { environments, targets } = spec;
  if (environments.length < 2) return {};
  const clusters = new Set(units.map(({ deployer }) => deployer?.cluster));
  const neighbours = covered.flatMap(
    (unit) => (clusters.has(unit.deployer?.cluster) && jobs.get(unit)?.target) || [],
  );
  const placeOf = ({ component, source, via }: Target): string =>
    JSON.stringify([component, source.paths.map(({ path }) => path), via?.path]);
  const places = new Set(neighbours.map(placeOf));
  const near = new Set(
    targets.filter((each) => places.has(placeOf(each))).map(({ environment }) => environment),
  );
  if (near.size === 1) return { environments: [...near] };
  const askedIn = (name: string): string => {
    const { layers = [] } = targets.find(({ environment }) => environment === name) ?? {};
    const own = layers.find((layer) => layer.name === `environment ${name}`);
    return JSON.stringify(own, (key, value) => (key === 'at' || key === 'name' ? undefined : value));
  };
  // Where all ask for the same, any one of them will do.
  const isAlike = new Set(environments.map(askedIn)).size === 1;
  return isAlike ? { environments: environments.slice(0, 1) } : undefined;
}

/** The text of a spec with more components and more to ignore. Every byte that it had stays. */
export function updatedSpec(
  text: string,
  file: string,
  components: readonly Component[],
  layer: Data,
  ignore: readonly string[],
): string {
  const documents = [...splitStream(text, file)];
  const document = documents.find((each) => loadDocument(each) !== null);
  if (!document) return text;
  const known = getAt(loadDocument(document), ['ignore']) ?? [];
  const added = ignore.filter((glob) => ![known].flat().includes(glob));
  const more: Edit = Array.isArray(known)
    ? { path: ['ignore'], items: [...known.map((_, keep) => ({ keep })), ...added.map((add) => ({ add }))] }
    : { path: ['ignore'], value: [known, ...added] };
  const edits = components.map(({ name, settings }): Edit => ({
    path: ['components', name],
    value: { ...settings, ...layer },
  }));
  const edited = editDocument(document, added.length > 0 ? [...edits, more] : edits);
  return documents.map((each) => (each === document ? edited : each.text)).join('');
}
