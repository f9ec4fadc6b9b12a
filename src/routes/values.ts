import { NO_VALUES } from '../forms/form.js';
import { showPath } from '../io/paths.js';
import { valuesOf } from '../kube/values.js';
import { type Route, valuesFileOf } from '../repo/job.js';
import { byDeployer } from './places.js';

/** A Helm values file. */
export const VALUES: Route = {
  name: 'values',
  mainFile: 'values.yaml',
  isValuesFile: true,
  // Each source knows how its releases list a values file.
  wiring: () => [],
  wiringInto: (job, deployer) =>
    byDeployer(job, deployer, `read ${showPath(valuesFileOf(job.folder))} after its own values`),
  write: (changes, layout) => ({
    files: new Map([
      ['values.yaml', layout.render('values.yaml', { values: valuesOf(changes.values()) })],
      ...(changes.listsNoValues ? [[NO_VALUES, layout.plain({})] as const] : []),
    ]),
  }),
};
