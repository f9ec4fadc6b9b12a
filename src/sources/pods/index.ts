import type { Source } from '../source.js';
import { readPodsKey } from './key.js';

/** Pods that no file shows, chosen on admission. */
export const PODS: Source = {
  name: 'pods',
  forms: ['policy', 'kyverno'],
  readKey: readPodsKey,
  reader: () => import('./read.js'),
};
