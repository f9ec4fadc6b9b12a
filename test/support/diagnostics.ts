import { expect, it } from 'vitest';
import { TolerateError } from '../../src/index.js';
import { enter } from './library.js';

/** What a call of the library finds, whether it ends well or not. */
export async function diagnosticsOf(call) {
  try {
    return (await call()).findings;
  } catch (failure) {
    if (failure instanceof TolerateError) return failure.diagnostics;
    throw failure;
  }
}

/** One test for each row: a code, a part of its message, the files that provoke it, and the call if not `usual`. */
export function itReports(usual, rows) {
  it.each(rows)('reports %s: %s', async (code, words, files, call = usual) => {
    const p = enter(files);
    const found = await diagnosticsOf(() => call(p));
    expect(found.map((each) => `${each.code}: ${each.message}`).join('\n')).toContain(`${code}: `);
    expect(
      found
        .filter((each) => each.code === code)
        .map(({ message }) => message)
        .join('\n'),
    ).toContain(words);
  });
}

/** A spec whose component `app` has these keys. */
export const specOf = (app, top = {}) => ({
  'tolerate.yaml': { tolerations: ['dedicated=infra:NoSchedule'], components: { app }, ...top },
});
