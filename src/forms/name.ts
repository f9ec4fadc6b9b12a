/** What `emit` can name. */
export type FormName = 'overlay' | 'component' | 'transformer' | 'values' | 'in-place' | 'policy' | 'kyverno';
