import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { withoutWiring, withWire } from '../../../src/commands/wire/edit.js';
import { editDocument, withdraw } from '../../../src/yaml/edit/index.js';
import { add, asDocument, runs } from '../../yaml/support.js';

const FILE = '/repo/kustomization.yaml';
const NAMES = ['a', 'b c', 'd#"%:é'];
const LISTS = [
  '',
  'LIST:\n',
  'LIST: []\n',
  'LIST: ~ # none yet\n',
  'LIST: [own]   # mine\n',
  'LIST: [\n  own, # mine\n  "more",\n]\n',
  'LIST:\n- own\n# - old\n',
  'LIST: # mine\n    -   own # first\n\n    -   more\n',
  'LIST:\n  - {name: own}\n  - name: more\n    files: [x]\n',
];
const indented = (text, by) => text.replace(/^(?=.)/gm, ' '.repeat(by));

/** Files as people save them, with a list at `list` and one at `spec.list`, or room for them. */
const files = fc
  .record({
    head: fc.constantFrom('', '\uFEFF', '# about\n---\n', '--- # one\n'),
    top: fc.constantFrom(...LISTS),
    spec: fc.oneof(
      fc.constantFrom('', 'spec: {}\n', 'spec: {path: x, list: [own]}\n', 'spec: {path: x} # mine\n'),
      fc
        .tuple(fc.constantFrom(...LISTS), fc.constantFrom(2, 4))
        .map(([list, by]) => `spec:\n${indented(`path: x\n${list}`, by)}`),
    ),
    tail: fc.constantFrom('', '\n# the end\n', 'note: |\n  text\n'),
    eol: fc.constantFrom('\n', '\r\n'),
    isCut: fc.boolean(),
  })
  .map(({ head, top, spec, tail, eol, isCut }) => {
    const text = `${head}kind: Some\n${top}${spec}${tail}`.replaceAll('LIST', 'list');
    return (isCut ? text.slice(0, -1) : text).replaceAll('\n', eol);
  });

const wires = fc.shuffledSubarray(NAMES, { minLength: 1 }).chain((names) =>
  fc.tuple(
    ...names.map((name) =>
      fc.record({
        name: fc.constant(name),
        path: fc.constantFrom(['list'], ['spec', 'list']),
        entry: fc.constantFrom(`../${name}`, { kind: 'ConfigMap', name }),
      }),
    ),
  ),
);

const wired = (text, some) =>
  some.reduce(
    (each, wire) => withWire(each, { file: FILE, ...wire }, 'component', `/repo/${wire.name}`),
    text,
  );
const without = (text, name) => withoutWiring(text, FILE, ({ way }) => way === name);

it('adds each entry last and once, and gives back the bytes in any order of withdrawal', () => {
  const property = fc.property(
    files,
    wires,
    fc.shuffledSubarray(NAMES, { minLength: 3 }),
    (original, all, order) => {
      let text = wired(original, all);
      const { path, entry } = all.at(-1);
      expect(path.reduce((data, key) => data[key], parse(text)).at(-1)).toEqual(entry);
      expect(wired(text, all)).toBe(text);
      for (const [index, name] of order.entries()) {
        text = without(text, name);
        const left = all.filter((wire) => !order.slice(0, index + 1).includes(wire.name));
        expect(parse(text)).toEqual(parse(wired(original, left)));
      }
      expect(text).toBe(original);
    },
  );
  fc.assert(property, runs(100));
});

it('keeps wiring and an edit in place apart, whichever comes or goes first', () => {
  const edited = (text) => editDocument(asDocument(text), [add('spec.tolerations')], { mark: true });
  const unwired = (text) => withoutWiring(text, FILE, () => true);
  const withSpec = files.filter((text) => text.includes('path: x') && !text.includes('---'));
  const property = fc.property(withSpec, wires, (original, all) => {
    for (const both of [edited(wired(original, all)), wired(edited(original), all)]) {
      expect(parse(withdraw(asDocument(both)))).toEqual(parse(wired(original, all)));
      expect(parse(unwired(both))).toEqual(parse(edited(original)));
      expect([unwired(withdraw(asDocument(both))), withdraw(asDocument(unwired(both)))]).toEqual([
        original,
        original,
      ]);
    }
  });
  fc.assert(property, runs(50));
});

it('keeps what the user has added beside our entry', () => {
  const text = `${wired('kind: Some\n', [{ name: 'a', path: ['list'], entry: 'a' }])}  - mine\n`;
  expect(without(text, 'a')).toBe('kind: Some\nlist:\n  - mine\n');
});
