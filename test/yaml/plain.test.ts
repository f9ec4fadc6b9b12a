import fc from 'fast-check';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { applications } from '../../bench/manifests.js';
import { loadDocument } from '../../src/yaml/load.js';
import { loadPlain } from '../../src/yaml/plain.js';
import { splitStream } from '../../src/yaml/stream.js';
import { asDocument, runs } from './support.js';

const KEYS = [
  'a',
  'name',
  'x.io/y',
  'on',
  'True',
  'null',
  'constructor',
  '__proto__',
  '<<',
  '"q"',
  '1',
  'a b',
];
const VALUES = [
  ...[
    'web',
    'no',
    'False',
    'NULL',
    'nginx',
    'falsey',
    'r.io/a:1',
    '/bin',
    'a:',
    'a: b',
    'a::',
    'a #c',
    'a#c',
  ],
  ...['1', '010', '0x1F', '1e3', '.inf', '-1', '100m', '9007199254740993', '~', '--v=2', '-', '- a', '-x: y'],
  ...['"a"', '"a', "'a' b", '"a": b', '[]', '{a: 1}', '[a,', '{a: 1, a: 2}', '{{ x }}', '[&a x, *a]', '*a'],
  ...['&a x', '!t x', '|', '>-', '# note', 'two words ', 'a\tb', 'é', '---', '...', '? a', '<<', '%', ''],
];
const key = fc.constantFrom(...KEYS);
const value = fc.constantFrom(...VALUES);
const line = fc
  .tuple(
    fc.constantFrom('', '', ' ', '  ', '    ', '      '),
    fc.constantFrom('', '', '- ', '-   ', '-', '- - '),
    fc.option(fc.tuple(key, fc.constantFrom(': ', ':', ':  ')), { freq: 4 }),
    fc.option(value, { freq: 3 }),
  )
  .map((parts) => parts.flat().join(''));

const PLAIN = [
  '---',
  'a:',
  '  b: x',
  '  c:',
  '  - d: 1',
  '    e:',
  '      - x',
  '  - x',
  'f:',
  '# note',
  'g: x',
];

/** A plain document with a few lines added, replaced or taken out. */
const documents = fc
  .tuple(
    fc.array(fc.tuple(fc.nat(PLAIN.length), fc.nat(2), fc.array(line, { maxLength: 1 })), { maxLength: 2 }),
    fc.constantFrom('\n', '\r\n'),
    fc.boolean(),
  )
  .map(([changes, eol, ended]) => {
    const lines = changes.reduce((all, [at, gone, added]) => all.toSpliced(at, gone, ...added), PLAIN);
    return lines.join(eol) + (ended ? eol : '');
  });

function outcome(text, options) {
  try {
    return loadDocument(asDocument(text), options);
  } catch (failure) {
    return failure.diagnostics;
  }
}

const agrees = (text, dialect) =>
  void expect(outcome(text, { dialect })).toEqual(outcome(text, { dialect, shortcut: false }));

test('the shortcut gives what the full parser gives, errors included', () => {
  fc.assert(fc.property(documents, fc.constantFrom('helm', 'kustomize'), agrees), runs(2000));
});

test.each(['helm', 'kustomize'])(
  'each key and value is read as the full parser reads it for %s',
  (dialect) => {
    for (const each of KEYS) agrees(`${each}: x\n`, dialect);
    for (const each of VALUES)
      for (const start of ['a: ', 'a:\n- ']) agrees(`${start}${each}\nb: x\n`, dialect);
  },
);

test('ordinary manifests take the shortcut', () => {
  const kinds = [...splitStream(applications(1), 'a.yaml')].map(({ text }) => loadPlain(text, load)?.kind);
  expect(kinds).toEqual(['Deployment', 'Service']);
});
