import { badInput } from '../diagnostics/failure.js';
import { chooseFrom } from '../diagnostics/suggest.js';

/** An option that is passed over could write files, or leave the default toleration in place of the caller's. */
export function refuseUnknown(options: object, known: string): void {
  const names = known.split(' ');
  const stray = Object.keys(options).find((name) => !names.includes(name));
  if (stray) throw badInput('usage', `there is no option "${stray}"`, chooseFrom(stray, names));
}
