import { badInput, InputError } from '../../diagnostics/failure.js';
import { evaluateTemplates } from '../../io/go-template.js';
import { groupsOf, remembered } from '../../kube/memo.js';
import { type Data, dataAt, getAt, isData, listAt, type Path, textAt } from '../../kube/path.js';
import { describe, identityText } from '../../kube/workload.js';
import type { Context } from '../../repo/context.js';
import { type Resource, resourceOf } from '../../repo/objects.js';
import type { Repository } from '../../repo/repository.js';
import { loadStream } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';
import { nearestTo, nearness } from './artifact.js';
import { OPERATOR } from './index.js';

const MAX_INPUTS = 10_000;

/** Whether a set may make anything that has pods, or deploys some. */
export const holdsPods = ({ object }: Resource, { kinds }: Context): boolean =>
  [...JSON.stringify(object.spec ?? {}).matchAll(/\bkind"?: ?(?:\\?["'])?(\w+|<<)/g)].some(
    ([, kind = '']) => kinds.has(kind) || /^(?:<<|Kustomization|ResourceSet)$/.test(kind),
  );

/** The same template with Go's usual delimiters, in which the dot is the input. */
const asGoTemplate = (text: string): string =>
  text.replace(/<<(.*?)>>|\{\{/gs, (_, code?: string) =>
    code === undefined
      ? '{{ "{{" }}'
      : `{{${code.replace(/"(?:\\.|[^"])*"|(?<![\w.$])inputs\b/g, (word) => (word === 'inputs' ? '$' : word))}}}`,
  );

const unknown = (set: Resource, cause: string, fix: string): InputError =>
  badInput('unresolved-reference', `${describe(set)} ${cause}`, fix, set.at);

/** The providers that a set takes inputs from, of which only static ones can be read. */
function providersOf(set: Resource, repository: Repository): Resource[] {
  const all = repository
    .ofKind('ResourceSetInputProvider', OPERATOR)
    .filter(({ namespace }) => !namespace || !set.namespace || namespace === set.namespace);
  return listAt(set.object, 'spec', 'inputsFrom').flatMap((reference) => {
    const { name, selector } = dataAt(reference);
    const labels = Object.entries(dataAt(selector, 'matchLabels'));
    const found = all.filter((each) =>
      name
        ? each.name === name
        : labels.every(([key, value]) => getAt(each.object, ['metadata', 'labels', key]) === value),
    );
    const places = new Set(found.map((each) => `${each.name} ${nearness(each, set, repository)}`));
    const isStatic = found.every(({ object }) => textAt(object, 'spec', 'type') === 'Static');
    const isTold = found.length > 0 && places.size === found.length && !getAt(selector, ['matchExpressions']);
    if (!isTold || !isStatic) {
      const cause = `takes inputs from ${name ?? 'providers'}, which only the cluster knows`;
      throw unknown(set, cause, 'check by hand the objects that it makes');
    }
    const namesakes = groupsOf(found, (each) => each.name).values();
    return [...namesakes].flatMap((some) => nearestTo(set, some, repository) ?? []);
  });
}

function inputsOf(set: Resource, repository: Repository): Data[] {
  const byProvider = [set, ...providersOf(set, repository)].map((each): [string, Data[]] => {
    const { kind, name, namespace, object } = each;
    const own = each === set ? listAt(object, 'spec', 'inputs') : [getAt(object, ['spec', 'defaultValues'])];
    const provider = { apiVersion: object.apiVersion, kind, name, namespace };
    // The real id is a checksum, which serves only to make names.
    return [name ?? '', own.map((input, index) => ({ id: String(index + 1), ...dataAt(input), provider }))];
  });
  if (textAt(set.object, 'spec', 'inputStrategy', 'name') !== 'Permute')
    return byProvider.flatMap(([, inputs]) => inputs);
  const factors = byProvider.filter(([, inputs]) => inputs.length > 0);
  if (factors.reduce((product, [, { length }]) => product * length, 1) > MAX_INPUTS)
    throw unknown(set, `has more than ${MAX_INPUTS} permutations`, 'split it');
  let all: Data[] = [{}];
  for (const [name, inputs] of factors) {
    const key = name.toLowerCase().replace(/[\W_]+/g, '_');
    all = all.flatMap((one) => inputs.map((input) => ({ ...one, [key]: input })));
  }
  return all.map((each, index) => ({ ...each, id: String(index + 1) }));
}

function expand(set: Resource, repository: Repository): Resource[] {
  const { object, origin, at } = set;
  const inputs = inputsOf(set, repository);
  const steps = listAt(object, 'spec', 'steps').map((_, index): Path => ['spec', 'steps', index]);
  const templates = [['spec'], ...steps].flatMap((step) => [
    ...listAt(object, ...step, 'resources').map((each, index) => ({
      text: printYaml(each),
      within: [...step, 'resources', index],
    })),
    { text: textAt(object, ...step, 'resourcesTemplate') ?? '', within: undefined },
  ]);
  const asked = templates.flatMap((template) =>
    (inputs.length > 0 ? inputs : [{}]).map((input) => ({ ...template, input })),
  );
  const templated = asked.filter(({ text }) => text.includes('<<'));
  const results = evaluateTemplates(templated.map(({ text, input }) => [asGoTemplate(text), input]));
  const printed = new Map(templated.map((each, index) => [each, results[index]]));
  const made = asked.flatMap((each) => {
    const text = printed.has(each) ? printed.get(each) : each.text;
    const fix = 'install helm, and check that each input has the keys that are used';
    if (text === undefined) throw unknown(set, 'has a template that helm cannot evaluate here', fix);
    const own = origin && each.within && { ...origin, within: [...origin.within, ...each.within] };
    return loadStream(text, describe(set))
      .filter(isData)
      .map((item) => ({ ...resourceOf(item, own), at }));
  });
  const isOn = ({ object: item }: Resource): boolean =>
    textAt(item, 'metadata', 'annotations', `${OPERATOR}/reconcile`) !== 'disabled';
  const all = [...groupsOf(made.filter(isOn), identityText).values()].map(([first]) => first as Resource);
  for (const each of all) each.madeWith = all;
  return all;
}

const expansions = new WeakMap<Data, Resource[]>();

/** The objects that a ResourceSet makes. One that is an item of `resources` has that as its origin. */
export const expandSet = (set: Resource, repository: Repository): Resource[] =>
  remembered(expansions, set.object, () => expand(set, repository));
