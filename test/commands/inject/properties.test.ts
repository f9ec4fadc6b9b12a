import { diffLines } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Document, visit } from 'yaml';
import { inject } from '../../../src/commands/inject.js';
import { kindTable } from '../../../src/kube/kinds.js';
import { getAt, withAt } from '../../../src/kube/path.js';
import { mayMakePods, workloadsOf } from '../../../src/repo/documents.js';
import { loadDocument } from '../../../src/yaml/load.js';
import { splitStream } from '../../../src/yaml/stream.js';
import { objectsOf } from '../../support/project.js';
import { runs } from '../../yaml/support.js';
import { INFRA, workload } from './support.js';

const TEMPLATE = ['spec', 'template', 'spec', 'tolerations'];
/** Each with the place of its list, and whether that is a workload's. */
const KINDS = [
  ['apps/v1', 'Deployment', TEMPLATE, true],
  ['v1', 'Pod', ['spec', 'tolerations'], true],
  ['batch/v1', 'CronJob', ['spec', 'jobTemplate', ...TEMPLATE], true],
  ['monitoring.coreos.com/v1', 'Prometheus', ['spec', 'tolerations'], true],
  ['example.com/v1', 'Deployment', TEMPLATE, false],
  ['v1', 'ConfigMap', ['data', 'tolerations'], false],
];
const OWN = { key: 'own', value: 'true' };
const NOTES = ['x', 'yes', 'a: b # c', workload('quoted'), 'kind: Service\n---\nkind: Pod'];

const objects = (lists) =>
  fc
    .tuple(fc.constantFrom(...KINDS), fc.constantFrom(...lists), fc.constantFrom(...NOTES), fc.boolean())
    .map(([[apiVersion, kind, path, isWorkload], list, note, isKindLast]) => {
      const body = withAt({ metadata: { name: 'a', annotations: { note } } }, path.slice(0, -1), { note });
      const head = isKindLast ? { apiVersion, ...body, kind } : { apiVersion, kind, ...body };
      const before = list === undefined ? head : withAt(head, path, list);
      const wanted = isWorkload && !getAt(before, path)?.includes(INFRA);
      return { before, after: wanted ? withAt(before, path, [...(list ?? []), INFRA]) : before };
    });

const listOf = (items) => {
  const side = (name) => ({ apiVersion: 'v1', kind: 'List', items: items.map((item) => item[name]) });
  return { before: side('before'), after: side('after') };
};

const layouts = {
  indent: fc.constantFrom(2, 3, 4),
  indentSeq: fc.boolean(),
  defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
  defaultKeyType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_DOUBLE'),
  lineWidth: fc.constantFrom(0, 40),
  commentEvery: fc.constantFrom(Infinity, 2, 5),
  opening: fc.constantFrom('---\n', '--- # next\n', '---\n# Source: a.yaml\n', '---\n---\n', '---\n\n'),
};
const blockStyles = fc.record({ ...layouts, flowBelow: fc.constant(Infinity), aliases: fc.constant(false) });
const allStyles = fc.record({
  ...layouts,
  flowBelow: fc.constantFrom(Infinity, Infinity, 0, 3, 7),
  aliases: fc.boolean(),
  json: fc.constantFrom(false, false, false, true),
});

function print(data, { json, opening, flowBelow, commentEvery, aliases, ...options }) {
  if (json) return `${opening}${JSON.stringify(data, null, options.indent)}\n`;
  const document = new Document(data, { version: '1.1', aliasDuplicateObjects: aliases });
  let pairs = 0;
  visit(document, {
    Collection: (_, node, { length }) => void (node.flow = length > flowBelow || node.items.length === 0),
    Pair(_, pair) {
      if (++pairs % commentEvery === 0) pair.key.commentBefore = ' kind: Service';
    },
  });
  return opening + document.toString({ ...options, directives: false, blockQuote: 'literal' });
}

function streams(lists, styles) {
  const document = fc.oneof(
    objects(lists),
    fc.array(objects(lists), { minLength: 1, maxLength: 3 }).map(listOf),
  );
  return fc
    .tuple(
      fc.array(fc.tuple(document, styles), { minLength: 1, maxLength: 3 }),
      fc.constantFrom('', '\uFEFF'),
      fc.constantFrom('\n', '\r\n'),
    )
    .map(([documents, bom, eol]) => ({
      text: bom + documents.map(([{ before }, style]) => print(before, style).replaceAll('\n', eol)).join(''),
      wanted: documents.map(([{ after }]) => after),
    }));
}

const FILLED = [undefined, [OWN], [OWN, INFRA]];
const anyStream = streams([...FILLED, null, []], allStyles);
const injected = async (text) => (await inject({ text, toleration: [INFRA] })).output;

test('parsed, the output is the input plus the tolerations, and a second run changes nothing', async () => {
  const property = fc.asyncProperty(anyStream, async ({ text, wanted }) => {
    const output = await injected(text);
    expect(objectsOf(output)).toEqual(wanted);
    expect(await injected(output)).toBe(output);
  });
  await fc.assert(property, runs(120));
});

test('in block style, the diff only adds lines', async () => {
  const property = fc.asyncProperty(streams(FILLED, blockStyles), async ({ text }) => {
    expect(diffLines(text, await injected(text)).filter(({ removed }) => removed)).toEqual([]);
  });
  await fc.assert(property, runs(120));
});

test('a document that is passed over unparsed has no workload, and nothing to warn of', () => {
  const kinds = kindTable();
  let passedOver = 0;
  const property = fc.property(anyStream, ({ text }) => {
    for (const document of splitStream(text, 'a.yaml')) {
      if (mayMakePods(document, kinds)) continue;
      passedOver++;
      const findings = [];
      expect([workloadsOf(loadDocument(document), kinds, findings), findings]).toEqual([[], []]);
    }
  });
  fc.assert(property, runs(400));
  expect(passedOver).toBeGreaterThan(0);
});
