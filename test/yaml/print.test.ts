import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadDocument } from '../../src/yaml/load.js';
import { printFlow, printYaml } from '../../src/yaml/print.js';
import { asDocument, runs } from './support.js';

const WORDS = ['true', 'True', 'yes', 'n', 'Y', 'on', 'OFF', 'null', '~', '', '=', '<<'];
const NUMBERS = [
  '010',
  '0o7',
  '1e3',
  '1_000',
  '0x1F',
  '0X1F',
  '1:20',
  '1.10',
  '-1',
  '.5',
  '.inf',
  '2024-01-01',
];

test.each([...WORDS, ...NUMBERS])('the string %j is quoted, as a key and as a value', (text) => {
  expect(printYaml({ [text]: text })).toBe(`"${text}": "${text}"\n`);
  expect(printFlow([text])).toBe(`["${text}"]`);
});

test('ordinary values are bare', () => {
  const toleration = { key: 'nvidia.com/gpu', effect: 'NoSchedule', tolerationSeconds: 300 };
  expect(printYaml([toleration])).toBe(
    '- key: nvidia.com/gpu\n  effect: NoSchedule\n  tolerationSeconds: 300\n',
  );
});

test('characters that Go reads as line breaks are escaped', () => {
  expect(printYaml('a\u0085b\u2028c')).toBe('"a\\u0085b\\u2028c"\n');
});

test('any string reads back, and flow style stays on one line', () => {
  const unit = fc.constantFrom(...'an0 \n\t\r#:-"\'\\,[{|?é\u0085\u2028\uFEFF\0', 'long '.repeat(10));
  const property = fc.property(fc.string({ unit }), (value) => {
    for (const text of [printYaml({ value }), printFlow({ value })]) {
      expect(parse(text, { version: '1.1' })).toEqual({ value });
      expect(loadDocument(asDocument(text), { readAs: 'helm' })).toEqual({ value });
    }
    expect(printFlow({ value })).not.toMatch(/\n/);
  });
  fc.assert(property, runs(300));
});
