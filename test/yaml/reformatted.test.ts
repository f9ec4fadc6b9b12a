import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { editDocument, settled, withdraw } from '../../src/yaml/edit/index.js';
import { FORMATTERS } from '../support/formatters.js';
import { applied } from './documents.js';
import { asDocument, set } from './support.js';

const zone = { key: 'zone', operator: 'In', values: ['a'] };
const pool = { operator: 'In', key: 'pool', values: ['true', 'on'] };
const affinity = (...terms) => ({ nodeAffinity: { terms: terms.map((all) => ({ matchExpressions: all })) } });
const append = (key, present, add) => ({
  path: ['spec', key],
  items: [...Array.from({ length: present }, (_, keep) => ({ keep })), { add }],
});

const spec = {
  priorityClassName: 'low',
  nodeSelector: { pool: 'old', disk: 'ssd' },
  limits: { only: 1 },
  affinity: affinity([zone], [zone]),
  resources: ['base'],
  valuesFrom: [{ name: 'mine', kind: 'Secret' }],
  postRenderers: [{ kustomize: { images: [] } }],
  text: 'a: 1\nb: 2\n',
};

const EDITS = {
  'scalars that are set and replaced': [
    set('spec.schedulerName', 'a'),
    set('spec.priorityClassName', 'high'),
  ],
  'keys that are set, replaced and removed': [
    set('spec.nodeSelector.new', 'true'),
    set('spec.nodeSelector.disk', null),
    set('spec.nodeSelector.pool', undefined),
    set('spec.limits.only', undefined),
  ],
  'a new subtree': [set('spec.web.affinity', affinity([pool]))],
  'a subtree that grows': [set('spec.affinity', affinity([zone, pool], [zone, pool]))],
  'a subtree that is replaced': [set('spec.affinity', affinity([pool], [pool], [pool]))],
  'items of any kind': [
    append('resources', 1, '../generated/a'),
    append('valuesFrom', 1, { name: 'ours', kind: 'ConfigMap' }),
    append('configMapGenerator', 0, { options: { a: true }, name: 'ours', files: ['values.yaml=a.yaml'] }),
    append('postRenderers', 1, {
      kustomize: { patches: [{ target: { name: 'a' }, patch: '- op: add\n  path: /a\n' }] },
    }),
  ],
  'strings of several lines': [set('spec.text', 'a: 1\nc: 3\n'), set('spec.more', 'a\nb\n')],
};

const TEXTS = {
  block: stringify({ spec }, { aliasDuplicateObjects: false, indent: 4 }),
  flow: `spec: ${JSON.stringify(spec)}\n`,
};

describe.each(Object.keys(TEXTS))('in %s style', (style) => {
  test.each(Object.keys(EDITS))('%s survive every formatter', async (name) => {
    const marked = (text) => editDocument(asDocument(text), EDITS[name], { mark: true });
    expect(parse(marked(TEXTS[style]))).toEqual(applied({ spec }, EDITS[name]));
    for (const [formatter, reformat] of Object.entries(FORMATTERS)) {
      const onDisk = await reformat(marked(TEXTS[style]));
      const withdrawn = withdraw(asDocument(onDisk));
      expect(parse(withdrawn), formatter).toEqual({ spec });
      expect(withdrawn, formatter).not.toContain('# tolerate');
      expect(settled(onDisk, marked(withdrawn)), formatter).toBe(onDisk);
    }
  });
});
