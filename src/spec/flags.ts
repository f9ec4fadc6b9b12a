import { startOf, type Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting } from '../diagnostics/failure.js';
import type { Data } from '../kube/path.js';
import type { Toleration } from '../kube/toleration.js';
import { parseLocated } from '../yaml/located.js';
import { Cursor } from './cursor.js';
import type { Definitions } from './definitions.js';
import { readLayer } from './layer.js';
import type { Addition, Layer } from './model.js';
import { checkSchema } from './schema-errors.js';
import { isTypedInSpec } from './spec.js';

export interface Flags {
  tolerations: readonly (string | Toleration)[];
  use: readonly string[];
}

const NAME = 'the command line';
const NOWHERE = { at: () => startOf(NAME), keyAt: () => startOf(NAME) };

function entryOf(entry: string | Toleration): unknown {
  if (typeof entry !== 'string') return { ...entry };
  return entry.startsWith('{') ? parseLocated(entry, NAME, isTypedInSpec).value : entry;
}

/** The layer that `-t` and `--use` make. Its problems name the flag, since they have no place in a file. */
export function readFlags(flags: Flags, definitions: Definitions, diagnostics: Diagnostic[]): Layer {
  const read = (flag: string, typed: () => Data): readonly Addition[] => {
    const problems: Diagnostic[] = [];
    const cursor = new Cursor(NOWHERE, problems, '');
    const layer = collecting(problems, typed) ?? {};
    checkSchema(layer, cursor);
    const { additions } = readLayer(NAME, layer, cursor, definitions);
    for (const { severity, code, message, fix } of problems)
      diagnostics.push({ severity, code, message: `${flag}: ${message}`, fix });
    return additions;
  };
  const ofSets = flags.use.flatMap((set) => read('--use', () => ({ use: [set] })));
  const ofEntries = flags.tolerations.flatMap((entry) => {
    const flag = `-t ${typeof entry === 'string' ? entry : JSON.stringify(entry)}`;
    return read(flag, () => ({ tolerations: [entryOf(entry)] }));
  });
  return { name: NAME, additions: [...ofSets, ...ofEntries] };
}
