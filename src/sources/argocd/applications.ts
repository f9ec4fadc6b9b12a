import { dirname, join, posix } from 'node:path';
import { remembered } from '../../kube/memo.js';
import { type Data, dataAt, getAt, listAt, textAt } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';
import { patternAround, type Repository } from '../../repo/repository.js';
import { parameterSets } from './generators.js';
import { OPEN, parameterIn, type ParameterSet, parametersIn, withResults } from './parameters.js';
import { Template } from './template.js';
import { isGoTemplate, writtenSourcesOf } from './written.js';

/** The parameters that would name each values file which the repository has for a cluster that only Argo CD knows. */
function fromValueFiles(template: Template, repository: Repository): ParameterSet[] {
  const { pattern } = template.placeholders;
  const isOfChart = (file: string): boolean =>
    repository.chartOf(file) !== undefined ||
    (/\/(?:Chart|values)\.yaml$/.test(file) && repository.files.has(join(dirname(file), 'Chart.yaml')));
  const paths = writtenSourcesOf(template.found).flatMap(({ typed }) => {
    const folder = template.known(textAt(typed, 'path') ?? '');
    return listAt(typed, 'helm', 'valueFiles')
      .map((entry) => template.known(String(entry), false))
      .map((entry) => (/^[$/]/.test(entry) ? entry.replace(/^[^/]*\//, '') : posix.join(folder, entry)));
  });
  return paths.flatMap((path) => {
    const names = (path.match(pattern) ?? []).map((action) => parameterIn(action) ?? '');
    const like = patternAround(path, pattern);
    return (names.length > 0 ? [...repository.files] : []).flatMap((file) => {
      const match = like.exec(file.slice(repository.root.length + 1));
      if (!match || isOfChart(file)) return [];
      const named = names.flatMap((name, index) => [
        ...parametersIn(match[index + 1] ?? '', name.split('.')),
        [OPEN + name, ''] as const,
      ]);
      return new Map([...template.parameters, ...named]);
    });
  });
}

function expand(set: Resource, repository: Repository): ParameterSet[] {
  const { vars } = repository.context;
  const { template, templatePatch } = dataAt(set.object, 'spec');
  const parts = [getAt(template, ['metadata', 'name']), getAt(template, ['spec']), templatePatch];
  const evaluated = (some: ParameterSet[]): ParameterSet[] =>
    isGoTemplate(set) ? withResults(some, parts, vars) : some;
  const mayLackFiles = writtenSourcesOf(set).some(
    ({ typed }) => dataAt(typed, 'helm').ignoreMissingValueFiles === true,
  );
  return evaluated(parameterSets({ set, repository })).flatMap((own) => {
    const named = own.has(OPEN) ? evaluated(fromValueFiles(new Template(set, vars, own), repository)) : [];
    return named.length === 0 || mayLackFiles ? [own, ...named] : named;
  });
}

const expansions = new WeakMap<Data, ParameterSet[]>();

/** One template for each Application that an object stands for, and one at least. */
export function templatesOf(found: Resource, repository: Repository): [Template, ...Template[]] {
  const templateOf = (parameters?: ParameterSet): Template =>
    new Template(found, repository.context.vars, parameters);
  if (found.kind !== 'ApplicationSet') return [templateOf()];
  const [first, ...others] = remembered(expansions, found.object, () => expand(found, repository));
  return [templateOf(first), ...others.map(templateOf)];
}

/** Of the Applications that are alike, the first stands for all. */
export const withoutRepeats = <Item>(items: readonly Item[], partOf: (item: Item) => unknown): Item[] =>
  [...new Map(items.toReversed().map((item) => [JSON.stringify(partOf(item)), item])).values()].reverse();
