import { expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { enter, failureOf } from '../support/library.js';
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
  ['header.hbs', 'a: 1\n', 'a header may hold only comments'],
])('refuses %s with %j', async (name, text, cause) => {
  const p = withTemplates({ [name]: text });
  const { message } = await failureOf(generate());
  expect(message).toContain(cause);
  expect(message.split(':')[0]).toBe(`mine/${name}`);
  expect(p.exists('generated')).toBe(false);
});
