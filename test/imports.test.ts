import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { root } from './support/tools.js';

const importsOf = (file) =>
  [
    ...readFileSync(join(root, 'src', file), 'utf8').matchAll(
      /^(?:import|export) [^;]*?from '(\.[^']*)\.js'/gm,
    ),
  ].map(([, way]) => `${join(dirname(file), way)}.ts`);

it('no module imports one that imports it, even for a type', () => {
  const done = new Set();
  function visit(file, way) {
    expect(way).not.toContain(file);
    if (done.has(file)) return;
    for (const each of importsOf(file)) visit(each, [...way, file]);
    done.add(file);
  }
  for (const file of readdirSync(join(root, 'src'), { recursive: true }))
    if (file.endsWith('.ts')) visit(file, []);
  expect(done.size).toBeGreaterThan(100);
});
