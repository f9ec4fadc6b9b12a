import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';

// Notes the code of each diagnostic that a file of tests makes the library raise. raised-codes.js adds them up.

// This file runs again for each file of tests, and the source is loaded once.
const raised = vi.hoisted(() => (globalThis.raisedCodes ??= new Set()));

vi.mock('../../src/diagnostics/diagnostic.js', async (original) => {
  const makers = await original();
  const noting = (name) => [name, (code, ...rest) => (raised.add(code), makers[name](code, ...rest))];
  return { ...makers, ...Object.fromEntries(['error', 'warning', 'notice'].map(noting)) };
});

afterAll(() => {
  appendFileSync(join(process.env.TEST_SCRATCH, 'codes.jsonl'), `${JSON.stringify([...raised])}\n`);
});
