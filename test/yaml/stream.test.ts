import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { collecting } from '../../src/diagnostics/failure.js';
import { loadDocument, loadStream } from '../../src/yaml/load.js';
import { peek, splitStream } from '../../src/yaml/stream.js';
import { asDocument, runs } from './support.js';

const linesOf = (...lines) =>
  fc
    .tuple(fc.array(fc.constantFrom(...lines), { maxLength: 8 }), fc.constantFrom('\n', '\r\n'), fc.boolean())
    .map(([chosen, eol, isEnded]) => (chosen.join('\n') + (isEnded ? '\n' : '')).replaceAll('\n', eol));

const MARKERS = [
  '---',
  '---',
  '--- # next',
  '--- {a: 1}',
  '---\t',
  '...',
  '... # end',
  '...\n%YAML 1.2\n---',
];
const streams = linesOf(
  ...MARKERS,
  'a: 1',
  'b: |\n  ---\n  ...',
  'c: "---"',
  'd: 1\n---x: 1',
  '...y: 1',
  '# note',
  '',
);

test('the documents of a stream join up to it, and know their lines', () => {
  const noise = fc.string({ unit: fc.constantFrom('---', '...', '\n', '\r', ' ', '%', '#', 'a', '\uFEFF') });
  const property = fc.property(fc.oneof(streams, noise), (text) => {
    let joined = '';
    for (const document of splitStream(text, 'a.yaml')) {
      expect(document.line).toBe(joined.split('\n').length);
      joined += document.text;
    }
    expect(joined).toBe(text);
  });
  fc.assert(property, runs(500));
});

test('a stream is cut where a full parser cuts it', () => {
  const property = fc.property(streams, (text) => {
    const documents = parseAllDocuments(text);
    fc.pre(documents.every(({ errors }) => errors.length === 0));
    const expected = documents.map((document) => document.toJS()).filter((value) => value !== null);
    expect(loadStream(text, 'a.yaml')).toEqual(expected);
  });
  fc.assert(property, runs(500));
});

test('peek is right, or says nothing', () => {
  const documents = linesOf(
    ...['kind: Pod', 'kind: Pod', 'kind: "Job" # why', "kind: 'Job'", 'kind: a b', 'kind:', 'kind: Pod#x'],
    ...['"kind": Job', 'kind : Job', '  more', '  kind: Inner', 'a:', 'a: |', 'a: 1', '# kind: No', ''],
    ...['a: "open', 'shut"', 'a: {', '}', '<<: {kind: Job}'],
  );
  let answers = 0;
  const property = fc.property(documents, (text) => {
    const kind = peek(asDocument(text), 'kind');
    const value = collecting([], () => loadDocument(asDocument(text)));
    if (kind === undefined || value === undefined) return;
    answers++;
    expect(kind).toBe(value.kind);
  });
  fc.assert(property, runs(2000));
  expect(answers).toBeGreaterThan(50);
});

test.each([
  ['kind: Pod\n\n  more\n', undefined],
  ['a: "open\nkind: Service\nshut"\n"kind": Pod\n', undefined],
  ['a: {\nkind: Service\n}\nkind : Pod\n', undefined],
  ['---\n# note\napiVersion: v1\nkind: "Pod" # why\n\nspec: {}\n', 'Pod'],
])('peek at %j', (text, kind) => {
  expect(peek(asDocument(text), 'kind')).toBe(kind);
});
