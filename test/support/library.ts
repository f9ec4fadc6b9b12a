import { expect } from 'vitest';
import { explain, TolerateError } from '../../src/index.js';
import { stream } from './objects.js';
import { project } from './project.js';

/** A project that is the current folder, so that the library can be called as the command is. */
export function enter(files) {
  const entered = project(files);
  process.chdir(entered.dir);
  return entered;
}

/** The error that a call of the library must end in. */
export async function failureOf(call) {
  const outcome = await call.catch((failure) => failure);
  expect(outcome).toBeInstanceOf(TolerateError);
  return outcome;
}

export const codesOf = ({ findings, diagnostics }) => (findings ?? diagnostics).map(({ code }) => code);

/** Explains a spec whose component `app`, with these keys, reads these objects. */
export function explainApp(objects, app, top = {}) {
  const components = { app: { manifests: ['app.yaml'], ...app } };
  enter({ 'app.yaml': stream(...objects), 'tolerate.yaml': { ...top, components } });
  return explain();
}
