import { truncateSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, equal, exists, stream } from '../support/objects.js';

const tolerations = [equal('a', 'b')];
const DATA = {
  'tolerate.yaml': { components: { app: { manifests: ['web.yaml'], from: ['other.yaml'], use: ['arm64'] } } },
  'web.yaml': deployment('web', { tolerations: [exists('own')] }),
  'other.yaml': deployment('other', { tolerations }),
  'all.yml': { cilium_operator_tolerations: tolerations },
};

async function outputWith(name, text) {
  enter({ ...DATA, [name]: text });
  const { files } = await generate({ spec: name === 'all.yml' ? name : 'tolerate.yaml' });
  return files.filter((file) => !file.name.includes('resources/')).map(({ after }) => after);
}

describe.each(Object.keys(DATA))('%s gives the result of the clean file', (name) => {
  const clean = stream(DATA[name]);

  it.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a BOM', `\uFEFF${clean}`],
    ['JSON', JSON.stringify(DATA[name], null, '\t')],
    ['empty documents', `---\n# Nothing\n---\n${clean}---\n`],
    ['an end marker', `${clean}...\n`],
    ['no last newline', clean.trimEnd()],
    ['anchors and merge keys', `x-shared: &shared\n${clean.replace(/^(?=.)/gm, '  ')}<<: *shared\n`],
  ])('with %s', async (_, text) => {
    expect(await outputWith(name, text)).toEqual(await outputWith(name, clean));
  });
});

describe.each(['tolerate.yaml', 'web.yaml', 'other.yaml', 'all.yml'])(
  '%s is refused past the limit',
  (name) => {
    const levels = Array.from({ length: 12 }, (_, n) => `x-${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);

    it.each([
      ['on aliases', ['x-0: &a0 [x]', ...levels].join('\n'), 'yaml-syntax'],
      ['on nesting', `x-0: ${'['.repeat(300_000)}${']'.repeat(300_000)}`, 'yaml-syntax'],
      ['by an alias inside its anchor', 'x-0: &a [*a, *a]', 'yaml-syntax'],
    ])('%s', async (_, more, code) => {
      expect(codesOf(await failureOf(outputWith(name, stream(DATA[name]) + more)))).toEqual([code]);
    });

    it('on size', async () => {
      enter(DATA);
      truncateSync(name, 257 * 2 ** 20);
      const spec = name === 'all.yml' ? name : 'tolerate.yaml';
      expect(codesOf(await failureOf(generate({ spec })))).toEqual(['too-large']);
    });
  },
);
