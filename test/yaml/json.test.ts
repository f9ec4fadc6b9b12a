import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editDocument } from '../../src/yaml/edit/index.js';
import { loadJson } from '../../src/yaml/json.js';
import { loadDocument } from '../../src/yaml/load.js';
import { choices, Dice, randomEdits } from './documents.js';
import { asDocument, runs } from './support.js';

const KEYS = ['"a"', '"b"', '"c"', '"d"', '"1"', '""', '"x\\": ["', '"\\u0065"', '"é #"'];
const SCALARS = ['1', '-2.50', '1E3', 'true', 'null', '"yes"', '"]}"', '"a\\\\"', '"\\":\\n"', '"&a *a"'];
const ODD_KEYS = ['"__proto__"', '"<<"', '"\\u0061"', 'a'];
const ODD_SCALARS = ['-0', '1e999', '12345678901234567891', '010', '"\\/\\ud800"', '"\x7f\u2028"', '{{ a }}'];
const GAPS = ['', '', ' ', '\n', '\n  ', '\n\t', ' \n\n    '];

/** JSON with any spacing. If `odd`, it also has what JSON and YAML might read differently. */
function randomJson(dice, odd) {
  const [keys, scalars] = odd ? [KEYS.concat(ODD_KEYS), SCALARS.concat(ODD_SCALARS)] : [KEYS, SCALARS];
  const colons = [':', ': ', ' : ', ':\n ', ...(odd ? ['\t:', '\n:'] : [])];
  const inside = (entries) => entries.map((entry) => dice.pick(GAPS) + entry + dice.pick(GAPS)).join(',');
  const map = (depth) => {
    const names = dice.some(4, () => dice.pick(keys));
    const written = odd ? names : [...new Set(names)];
    return `{${inside(written.map((key) => key + dice.pick(colons) + value(depth + 1)))}}`;
  };
  const value = (depth) => {
    if (depth > 3 || dice.oneIn(3)) return dice.pick(scalars);
    return dice.oneIn(2) ? map(depth) : `[${inside(dice.some(3, () => value(depth + 1)))}]`;
  };
  const text = dice.pick(['', '', '---\n', '\uFEFF', '# note\n', '--- ']) + map(0) + dice.pick(['', '\n']);
  return dice.oneIn(4) ? text.replaceAll('\n', '\r\n') : text;
}

function outcome(text, options) {
  try {
    return loadDocument(asDocument(text), options);
  } catch (failure) {
    return failure.diagnostics;
  }
}

test('JSON loads as the full parser loads it, errors included', () => {
  let shortcuts = 0;
  const property = fc.property(choices, (numbers) => {
    const text = randomJson(new Dice(numbers), true);
    if (loadJson(text)) shortcuts++;
    expect(outcome(text)).toEqual(outcome(text, { shortcut: false }));
  });
  fc.assert(property, runs(1000));
  expect(shortcuts).toBeGreaterThan(50);
});

test('JSON that is nested too deep is refused', () => {
  expect(outcome('['.repeat(300) + ']'.repeat(300))).toMatchObject([{ code: 'yaml-syntax' }]);
});

test('an edit of JSON gives JSON, with or without marks', () => {
  const property = fc.property(choices, choices, fc.boolean(), (forText, forEdits, mark) => {
    const document = asDocument(randomJson(new Dice(forText), false));
    const data = loadDocument(document);
    const edits = randomEdits(new Dice(forEdits), data, { removes: true, replaces: true });
    const edited = editDocument(document, edits, { mark }, data);
    expect(JSON.parse(edited.slice(edited.indexOf('{')))).toEqual(loadDocument(asDocument(edited)));
  });
  fc.assert(property, runs(400));
});
