import { valuesOf } from '../kube/values.js';
import type { Form } from './form.js';

/** A Helm values file. */
export const VALUES: Form = {
  name: 'values',
  mainFile: 'values.yaml',
  write: (changes, layout) => ({
    files: new Map([['values.yaml', layout.render('values.yaml', { values: valuesOf(changes.values()) })]]),
  }),
};
