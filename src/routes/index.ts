import { type Changes, type Output, POST_RENDER } from '../forms/form.js';
import { Layout } from '../forms/layout.js';
import type { FormName } from '../forms/name.js';
import type { Data } from '../kube/path.js';
import type { Job, Route } from '../repo/job.js';
import { COMPONENT, componentFiles } from './component.js';
import { IN_PLACE } from './in-place.js';
import { KYVERNO } from './kyverno.js';
import { OVERLAY } from './overlay.js';
import { POLICY } from './policy.js';
import { TRANSFORMER } from './transformer.js';
import { VALUES } from './values.js';

export const ROUTES: readonly Route[] = [OVERLAY, COMPONENT, TRANSFORMER, VALUES, IN_PLACE, POLICY, KYVERNO];

export const routeOf = ({ emit }: { emit: FormName }): Route =>
  ROUTES.find(({ name }) => name === emit) as Route;

/** Whether a target's output is a folder of its own. */
export const hasFolder = (target: { emit: FormName }): boolean => !routeOf(target).editsSource;

/** A source gives the ways of change that its own routes ask for. */
export function writeRoute({ route }: Job, changes: Partial<Changes>, layout: Layout): Output {
  const output = route.write(changes as Changes, layout);
  if (!changes.postRender) return output;
  const component = componentFiles(layout, changes.postRender, `${POST_RENDER}/`);
  return { ...output, files: new Map([...(output.files ?? []), ...component]) };
}

/** Whether the keys of a component leave the choice of a route to `generate`. */
export const isRouted = ({ emit }: Data): boolean => emit === 'auto';
