import { COMPONENT, componentFiles } from './component.js';
import { POST_RENDER, type Changes, type Form, type FormName, type Output } from './form.js';
import { IN_PLACE } from './in-place.js';
import { KYVERNO } from './kyverno.js';
import type { Layout } from './layout.js';
import { OVERLAY } from './overlay.js';
import { POLICY } from './policy.js';
import { TRANSFORMER } from './transformer.js';
import { VALUES } from './values.js';

export const FORMS: readonly Form[] = [OVERLAY, COMPONENT, TRANSFORMER, VALUES, IN_PLACE, POLICY, KYVERNO];

export const formOf = ({ emit }: { emit: FormName }): Form => FORMS.find(({ name }) => name === emit) as Form;

/** A source gives the ways of change that its own forms ask for. */
export function writeForm(target: { emit: FormName }, changes: Partial<Changes>, layout: Layout): Output {
  const output = formOf(target).write(changes as Changes, layout);
  if (!changes.postRender) return output;
  const component = componentFiles(layout, changes.postRender, `${POST_RENDER}/`);
  return { ...output, files: new Map([...(output.files ?? []), ...component]) };
}
