import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { MEANINGS } from '../../src/diagnostics/codes.js';
import { root } from '../support/tools.js';

const CODES = Object.keys(MEANINGS);

it('keeps the codes sorted and in kebab case, each with a sentence', () => {
  expect(CODES).toEqual(CODES.toSorted());
  expect(CODES.filter((code) => !/^[a-z\d]+(?:-[a-z\d]+)*$/.test(code))).toEqual([]);
  expect(Object.values(MEANINGS).filter((meaning) => !/^\S.* .*\.$/.test(meaning))).toEqual([]);
});

it('has a test that names each code', () => {
  const text = readdirSync(join(root, 'test'), { recursive: true })
    .filter((name) => /\.(?:ts|txt)$/.test(name))
    .map((name) => readFileSync(join(root, 'test', name), 'utf8'))
    .join('\n');
  expect(CODES.filter((code) => !text.includes(`'${code}'`))).toEqual([]);
});

it('prints docs/diagnostics.md', async () => {
  const rows = Object.entries(MEANINGS).map(([code, meaning]) => `| \`${code}\` | ${meaning} |`);
  await expect(`# Diagnostic codes

Every error, warning and notice has a code, beside its message and its fix. A program finds it in the \`code\` field of
a JSON report or of [the library's](library.md) results, and GitHub shows it as the title of an annotation.

Test the code and not the message: a code keeps its name, while the wording may change. A later version may add
codes. One code can be an error in one place and a warning in another, so read \`severity\` too.

<!-- Printed from src/diagnostics/codes.json by: npx vitest run test/diagnostics --update -->

| Code | Meaning |
|---|---|
${rows.join('\n')}
`).toMatchFileSnapshot('../../docs/diagnostics.md');
});
