import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { root } from '../support/tools.js';
import { FENCED } from './transcript.js';

const pagesIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

const proseOf = (page) => readFileSync(join(root, page), 'utf8').replace(FENCED, '');

/** The anchors that GitHub gives the headings of a page. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves(page, link) {
  const [path, anchor] = link.split('#');
  const target = path === '' ? page : join(dirname(page), path);
  return existsSync(join(root, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

it.each(['README.md', ...pagesIn('docs'), ...pagesIn('examples')])('%s has no broken link', (page) => {
  const links =
    proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .match(/(?<=\]\()(?![a-z]+:)[^)\s]+/g) ?? [];
  expect(links.filter((link) => !resolves(page, link))).toEqual([]);
});
