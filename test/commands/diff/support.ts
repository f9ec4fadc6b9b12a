import { enter } from '../../support/library.js';
import { stream } from '../../support/objects.js';
import { commitAll } from '../../support/project.js';

export const withSpec = (object, more) => ({ ...object, spec: { ...object.spec, ...more } });

export function changing(before, after) {
  const p = enter({ 'all.yaml': stream(...before) });
  commitAll(p);
  return p.write({ 'all.yaml': stream(...after) });
}
