import { type Position, warning } from '../diagnostics/diagnostic.js';
import { formatPosition } from '../diagnostics/format.js';
import { formatPath } from '../kube/path.js';
import { isDnsSubdomain } from '../kube/validation.js';
import { describe } from '../kube/workload.js';
import {
  doubtAbout,
  type Field,
  type FieldPlan,
  type Item,
  lacksPlaceFor,
  namesOfPlaces,
  settingsOf,
} from './field.js';

const NAME = 'priorityClassName';

interface Setting {
  /** As in a pod spec, the empty name stands for no class. */
  name: string;
  at: Position;
}

interface PriorityPlan extends FieldPlan<string> {
  /** Where the spec asks for the class. Absent where the pod is to keep what it has. */
  askedAt?: Position;
}

const isText = (value: unknown): value is string => typeof value === 'string';

const itemsOf = (name: unknown): Item[] => (isText(name) && name !== '' ? [{ key: name }] : []);

const shown = (name: string): string => (name === '' ? 'no priority class' : `the priority class ${name}`);

type Explained = { priorityClassName: string | null; priorityClassOrigin: string | null };

export const PRIORITY_CLASS_NAME: Field<string, PriorityPlan> = {
  name: NAME,
  shape: 'a string',
  isValue: isText,
  valueOf: (held) => held ?? '',
  keys: [NAME],

  read({ priorityClassName: name }, layer): Setting | undefined {
    if (name === undefined) return undefined;
    const cursor = layer.in(NAME);
    if (name === '' || isDnsSubdomain(name)) return { name, at: cursor.at };
    const fix =
      'use at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end and on each side of a "."';
    return cursor.fail('invalid-value', `${JSON.stringify(name)} is not a valid priorityClassName`, fix);
  },

  plan({ workload, slot, layers, findings }, had) {
    const setting = settingsOf<Setting>(layers, NAME).at(-1);
    if (!setting) return { wanted: had, changed: false };
    const { name, at } = setting;
    if (slot.fields[NAME] || name === '') return { wanted: name, changed: name !== had, askedAt: at };
    const beside = formatPath(slot.tolerations.path);
    const message = `${describe(workload)} has no priorityClassName that tolerate knows of, so the pods of ${beside} do not get "${name}"`;
    const fix = `if the resource takes one beside ${beside}, write priorityClassName: "" there. Otherwise set the class as its operator documents, and give it a rule with priorityClassName: ""`;
    findings.push(doubtAbout(workload, warning('cannot-pin', message, fix, at), lacksPlaceFor(NAME)));
    return { wanted: had, changed: false };
  },

  planUnseen(layers, places, findings) {
    const setting = settingsOf<Setting>(layers, NAME).at(-1);
    if (!setting) return [];
    const message = `without a chart, priorityClassName can only set ${namesOfPlaces(places) || 'nothing'}, unchecked`;
    findings.push(warning('not-checked', message, 'add "chart"', setting.at));
    return places.map(({ path }) => ({ path, value: setting.name }));
  },

  compare({ wanted, askedAt }, _had, actual) {
    if (actual === wanted) return [];
    // Where the spec names no class, an overlay is free to choose one.
    const code = !askedAt ? 'unwanted' : wanted === '' ? 'not-removed' : 'missing';
    return [{ code, text: `has ${shown(actual)}, and should have ${shown(wanted)}` }];
  },

  probing: {
    names: /priority.?class(?:.?name)?\b/i,
    mayReplace: (present) => present === null || isText(present),
    items: itemsOf,
    replaced: itemsOf,
    isSingle: true,
    marker: (key) => ({ key }),
    spell: ([item]) => item?.key ?? '',
  },
  explain: ({ wanted, askedAt }): Explained => ({
    priorityClassName: wanted || null,
    priorityClassOrigin: askedAt ? formatPosition(askedAt) : null,
  }),
  lines: ({ priorityClassName, priorityClassOrigin }: Explained) =>
    priorityClassOrigin ? [[`priorityClassName ${priorityClassName ?? '(none)'}`, priorityClassOrigin]] : [],
};
