import { expect } from 'vitest';
import { generate, verify } from '../../../src/index.js';

export const usersFiles = (p) =>
  Object.fromEntries(
    Object.entries(p.snapshot()).filter(([name]) => !/generated\/|^\.|^tolerate\.yaml$/.test(name)),
  );

const changed = (before, after) => Object.keys(after).filter((name) => before[name] !== after[name]);

/** Wires a project in, and checks that nothing is left to do. Returns the user's files that changed. */
export async function wireIn(p) {
  const before = usersFiles(p);
  const { wiring } = await generate({ wire: true });
  const again = await generate({ wire: true, check: true });
  const { findings } = await verify({ strict: true });
  expect([wiring, again.upToDate, findings.filter(({ severity }) => severity === 'error')]).toEqual([
    [],
    true,
    [],
  ]);
  return changed(before, usersFiles(p));
}

/** Why a project is not wired in. No file of the user's may change. */
export async function refusalIn(p) {
  const before = usersFiles(p);
  const { wiring, findings } = await generate({ wire: true });
  expect(usersFiles(p)).toEqual(before);
  expect(findings).toContainEqual(expect.objectContaining({ code: 'not-wired', fix: wiring[0].line }));
  return wiring[0].reason;
}

/** Takes every component out of the spec, and returns the user's files after a plain run. */
export async function withdrawn(p) {
  p.write({ 'tolerate.yaml': { components: {} } });
  await generate();
  return usersFiles(p);
}
