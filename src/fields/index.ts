import { AFFINITY } from './affinity/index.js';
import type { Field } from './field.js';
import { NODE_SELECTOR } from './node-selector/index.js';
import { PRIORITY_CLASS_NAME } from './priority-class-name.js';
import { TOLERATIONS } from './tolerations/index.js';

/** In the order in which they are planned and probed. */
export const FIELDS: readonly Field[] = [TOLERATIONS, NODE_SELECTOR, AFFINITY, PRIORITY_CLASS_NAME];
