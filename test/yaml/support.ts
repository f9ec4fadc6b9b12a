import { scaled, SEED } from '../support/seeds.js';

export const GPU = { key: 'gpu', operator: 'Exists' };

export const asDocument = (text) => ({ text, file: 'a.yaml', line: 1 });

/** A template without its first line break and its common indentation. */
export function yaml([text]) {
  const margin = /\n( *)$/.exec(text)[1];
  return text.replaceAll(`\n${margin}`, '\n').slice(1);
}

const pathOf = (dotted) =>
  (dotted ? dotted.split('.') : []).map((step) => (/^\d+$/.test(step) ? +step : step));

/** Appends the GPU toleration to a list of `present` items. */
export const add = (dotted, present = 0) => ({
  path: pathOf(dotted),
  items: [...Array.from({ length: present }, (_, keep) => ({ keep })), { add: GPU }],
});

export const set = (dotted, value) => ({ path: pathOf(dotted), value });

export const runs = (numRuns) => ({ numRuns: scaled(numRuns), seed: SEED });
