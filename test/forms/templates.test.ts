import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, stream } from '../support/objects.js';

const withTemplates = (templates) =>
  enter({
    'web.yaml': stream(deployment('web')),
    'tolerate.yaml': 'templates: mine\nuse: [arm64]\ncomponents: {app: {manifests: web.yaml}}',
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`mine/${name}`, text])),
  });

it('overrides the header of every file, and nothing else', async () => {
  const p = withTemplates({ 'header.hbs': '\uFEFF# {{component}} & co\r\n' });
  await generate();
  expect(p.read('generated/app/kustomization.yaml')).toMatch(/^# app & co\napiVersion: /);
  expect(p.read('generated/app/resources/web.yaml')).toBe(`# app & co\n${p.read('web.yaml')}`);
});

it('takes a header that does not end its line', async () => {
  const p = withTemplates({ 'header.hbs': '# Ours' });
  await generate();
  expect(p.read('generated/app/kustomization.yaml')).toMatch(/^# Ours\napiVersion: /);
});

it('overrides a layout, with partials of its own', async () => {
  const p = withTemplates({
    '_ours.hbs': 'namespace: ours\n',
    'overlay.yaml.hbs': '{{> _ours}}\nresources:\n{{yaml resources}}\npatches:\n{{yaml patches indent=4}}\n',
  });
  await generate();
  expect(p.yaml('generated/app/kustomization.yaml')).toMatchObject({
    namespace: 'ours',
    resources: ['resources/web.yaml'],
    patches: [{ target: { name: 'web' } }],
  });
});

it.each([
  ['overlay.yaml.hbs', 'a: [', 'its result does not parse'],
  ['overlay.yaml.hbs', 'words', 'its result is not one YAML mapping'],
  ['overlay.yaml.hbs', '{{> gone}}', 'it cannot be rendered'],
  ['overlay.yaml.hbs', 'a: 1\n{{#if}', ':2:1: error: Parse error'],
  ['overlay.yml.hbs', 'a: 1', 'did you mean "overlay.yaml.hbs"?'],
  ['overlay.yaml.hbs', 'resources:\n{{yaml resources}}', 'does not hold the planned patches'],
  ['overlay.yaml.hbs', 'resources: [x]\npatches:\n{{yaml patches}}', 'does not hold the planned resources'],
  ['header.hbs', 'a: 1\n', 'a header may hold only comments'],
])('refuses %s with %j', async (name, text, cause) => {
  const p = withTemplates({ [name]: text });
  const { message } = await failureOf(generate());
  expect(message).toContain(cause);
  expect(message.split(':')[0]).toBe(`mine/${name}`);
  expect(p.exists('generated')).toBe(false);
});

it('takes patches that are laid out anew, among patches of its own', async () => {
  const lines = ['resources:', '{{yaml resources}}', 'patches:', '- path: mine.yaml', '{{#each patches}}'];
  const each = ['- target:', '{{yaml target indent=4}}', '  patch:', '{{yaml patch indent=4}}', '{{/each}}'];
  const p = withTemplates({ 'overlay.yaml.hbs': [...lines, ...each].join('\n') });
  p.write({ 'generated/app/mine.yaml': deployment('web') });
  expect(codesOf(await generate())).toEqual([]);
  expect(p.yaml('generated/app/kustomization.yaml').patches).toHaveLength(2);
});

describe('a template for values', () => {
  function run(text, partials = {}) {
    const app = { helm: { paths: ['tolerations'] }, tolerations: ['gpu=true:NoSchedule'] };
    withTemplates({ 'values.yaml.hbs': text, ...partials }).write({
      'tolerate.yaml': { templates: 'mine', components: { app } },
    });
    return generate();
  }
  const byHand = (value, more = '') =>
    `tolerations:\n{{#each values.tolerations}}\n- { effect: {{effect}}, key: {{key}}, value: ${value} }\n{{/each}}\n${more}`;
  const unknownIn = ({ findings }) => findings.filter(({ code }) => code === 'unknown-variable');

  it('may spell the list its own way, and set other values', async () => {
    expect(unknownIn(await run(byHand('"{{value}}"', 'name: {{component}}')))).toEqual([]);
  });

  it.each([
    ['drops the quotes of "true"', byHand('{{value}}')],
    ['adds an entry', byHand('"{{value}}"', '- operator: Exists')],
    ['moves the list', 'app:\n{{yaml values indent=2}}'],
    ['leaves it null', 'tolerations:'],
  ])('is refused if it %s', async (_, text) => {
    const failure = await failureOf(run(text));
    expect(codesOf(failure)).toEqual(['bad-template']);
    expect(failure.message).toContain('does not hold the planned tolerations');
  });

  it.each([
    ['# {{componnt}}', 'componnt'],
    ['{{#each patches}}{{path}}{{/each}}', 'patches'],
    ['{{#if component}}# {{team.name}}{{/if}}', 'team'],
    ['{{#each values}}# {{../team}} {{@root.component}} {{@key}}{{/each}}', 'team'],
    ['{{#with values}}{{else}}{{yaml value}}{{/with}}', 'value'],
    ['{{> _note}}', 'owner'],
  ])('is warned of the unknown variable in %s', async (line, name) => {
    const result = await run(`{{yaml values}}\n${line}`, {
      '_note.hbs': '#\n# {{owner}} {{#if patches}}{{/if}}',
    });
    expect(unknownIn(result)).toMatchObject([
      { severity: 'warning', message: expect.stringContaining(`"${name}"`), at: { line: 2 } },
    ]);
  });
});
