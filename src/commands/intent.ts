import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../diagnostics/failure.js';
import { showPath } from '../io/paths.js';
import { MAX_SPEC_BYTES } from '../io/read.js';
import { keysBeyond, readFromInventory } from '../sources/kubespray/from.js';
import { readFromFile } from '../spec/from.js';
import type { Addition, Layer, Target } from '../spec/model.js';
import type { Run } from './run.js';

/** A target with the files and variables that its layers take tolerations `from` read in. */
export function withFromFiles(target: Target, run: Run, findings: Diagnostic[]): Target {
  const problems: Diagnostic[] = [];
  const readAddition = (addition: Addition): Addition => {
    const { from, variable } = addition;
    if (!from) return addition;
    const { tolerations = [], diagnostics } = run.once(['from', from, variable], () => {
      const diagnostics: Diagnostic[] = [];
      const name = { path: showPath(from.path), at: from.at };
      const read = (): Addition['tolerations'] =>
        variable === undefined
          ? readFromFile(run.files.read(from, MAX_SPEC_BYTES), name, run.kinds, diagnostics)
          : readFromInventory(from, variable, run.files, diagnostics);
      return { tolerations: collecting(diagnostics, read), diagnostics };
    });
    problems.push(...diagnostics);
    return { ...addition, tolerations };
  };
  const readLayer = (layer: Layer): Layer =>
    layer.additions.some(({ from }) => from)
      ? {
          ...layer,
          additions: layer.additions.map(readAddition),
          spares: layer.additions.flatMap(({ variable }) => keysBeyond(variable)),
        }
      : layer;
  const layers = target.layers.map(readLayer);
  const rules = target.rules.map((rule) => ({ ...rule, layer: readLayer(rule.layer) }));
  throwOnErrors(problems);
  findings.push(...problems);
  return { ...target, layers, rules };
}
