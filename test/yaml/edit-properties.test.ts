import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { collecting } from '../../src/diagnostics/failure.js';
import { editDocument, withdraw } from '../../src/yaml/edit/index.js';
import { frame } from '../../src/yaml/edit/lines.js';
import { parseOutline } from '../../src/yaml/edit/parser.js';
import { scanOutline } from '../../src/yaml/edit/scanner.js';
import { loadDocument } from '../../src/yaml/load.js';
import { applied, choices, Dice, isUnderKey, randomDocument, randomEdits } from './documents.js';
import { asDocument, runs } from './support.js';

const EVERY_STYLE = { flow: true, anchors: true };
const ANY_EDIT = { removes: true, replaces: true };

const load = (text) => loadDocument(asDocument(text));
const edit = (text, edits, mark) => editDocument(asDocument(text), edits, { mark });

function forAll(count, write, allowed, check) {
  const cases = fc.tuple(choices, choices, fc.boolean()).map(([forText, forEdits, mark]) => {
    const text = write(new Dice(forText));
    const data = collecting([], () => load(text));
    return { text, mark, edits: data === undefined ? [] : randomEdits(new Dice(forEdits), data, allowed) };
  });
  const withEdits = cases.filter(({ edits }) => edits.length > 0);
  fc.assert(
    fc.property(withEdits, (example) => void check(example)),
    runs(count),
  );
}

const written = (features) => (dice) => randomDocument(dice, features);

test('the output is the input plus the edits', () => {
  forAll(300, written(EVERY_STYLE), ANY_EDIT, ({ text, edits, mark }) => {
    const output = edit(text, edits, mark);
    expect(load(output)).toEqual(applied(load(text), edits));
    expect(output.startsWith('\uFEFF')).toBe(text.startsWith('\uFEFF'));
    if (text.includes('\r\n')) expect(output).not.toMatch(/(?<!\r)\n/);
  });
});

test('JSON stays JSON, in its own layout', () => {
  const layouts = fc.constantFrom(0, 2, 4, '\t');
  const property = fc.property(choices, choices, layouts, (forText, forEdits, indent) => {
    const data = { top: collecting([], () => load(randomDocument(new Dice(forText), {}))) ?? null };
    const edits = randomEdits(new Dice(forEdits), data, ANY_EDIT);
    const output = edit(JSON.stringify(data, null, indent), edits, true);
    expect(output).toBe(JSON.stringify(applied(data, edits), null, indent));
  });
  fc.assert(property, runs(150));
});

test('adding to block YAML only adds lines', () => {
  const withoutEmpties = (dice) => randomDocument(dice, {}).replace(/\[ ?\]|\{\}|null|~/g, 'x');
  forAll(300, withoutEmpties, {}, ({ text, edits, mark }) => {
    fc.pre(!/- +-\s/.test(text));
    const output = edit(text, edits, mark).replace('\uFEFF', '').split(/\r?\n/);
    const lines = text.replace('\uFEFF', '').split(/\r?\n/);
    const found = output.reduce((count, line) => count + Number(line === lines[count]), 0);
    expect(lines.slice(found)).toEqual([]);
  });
});

test('withdrawing gives back the same bytes', () => {
  forAll(300, written(EVERY_STYLE), { replaces: true }, ({ text, edits }) => {
    expect(withdraw(asDocument(text))).toBe(text);
    expect(withdraw(asDocument(edit(text, edits, true)))).toBe(text);
  });
});

test('a removed key comes back', () => {
  // A key that a merge brings in cannot be removed.
  const withoutMerges = (dice) => randomDocument(dice, EVERY_STYLE).replace(/^[^]*<<[^]*$/, '');
  forAll(200, withoutMerges, { replaces: true, removesKeys: true }, ({ text, edits, mark }) => {
    fc.pre(edits.every((each) => each.items || each.value !== undefined || isUnderKey(each.path)));
    const output = edit(text, edits, mark);
    expect(load(output)).toEqual(applied(load(text), edits));
    if (mark) expect(load(withdraw(asDocument(output)))).toEqual(load(text));
  });
});

test('a second run changes nothing, even after removals', () => {
  forAll(250, written(EVERY_STYLE), ANY_EDIT, ({ text, edits }) => {
    const first = edit(text, edits, true);
    const replanned = edits.map(({ items, ...rest }) => {
      let kept = 0;
      return items
        ? { ...rest, items: items.map((item) => ('keep' in item ? { keep: kept++ } : item)) }
        : rest;
    });
    expect(edit(withdraw(asDocument(first)), replanned, true)).toBe(first);
  });
});

test('the scanner gives the outline that the parser does', () => {
  const shapeOf = ({ kind, style, start, end, target, entries }) => ({
    node: [kind, style, start, end, target?.start],
    entries: entries.map(({ key, start, head, value }) => [key, start, head, shapeOf(value)]),
  });
  let compared = 0;
  forAll(300, written(EVERY_STYLE), ANY_EDIT, (example) => {
    const { text } = frame(example.text);
    const scanned = scanOutline(text);
    if (!scanned) return;
    compared++;
    expect(shapeOf(scanned)).toEqual(shapeOf(parseOutline(asDocument(text))));
  });
  expect(compared).toBeGreaterThan(150);
});

// The parser takes a hundred times the memory of the text, and refuses lines that Go reads.
test.each([
  'fields:\n  f:spec:\n    .: {}\n    k:{"name":"app"}: {}\n',
  'args: [\n"--one",\n"--two"\n]\nt: [{key: own}]\n',
  'a: &pod\n  port: !!str 80\nb:\n  <<: *pod\n',
  '{\n  kind: "List",\n  items: [{ a: b, },],\n}\n',
])('%j needs no parser', (text) => {
  expect(scanOutline(text)).toBeDefined();
});

test('damaged text gets a diagnostic or a right answer', () => {
  const DAMAGE = [...' \n\t\r-:#?,"\'[]{}|&*!%', '- ', ': ', '? ', '!!str ', '<<: ', ' # tolerate', '\u2028'];
  const damaged = (dice) => {
    const cuts = dice.some(3, () => [dice.below(5040), dice.pick(DAMAGE), dice.below(3)]);
    return cuts.reduce(
      (text, [place, damage, length]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + damage + text.slice(at + length);
      },
      randomDocument(dice, { flow: true, anchors: dice.oneIn(3) }),
    );
  };
  forAll(300, damaged, ANY_EDIT, ({ text, edits, mark }) => {
    const output = collecting([], () => edit(text, edits, mark));
    if (output === undefined) return;
    expect(load(output)).toEqual(applied(load(text), edits));
    expect(() => collecting([], () => withdraw(asDocument(output)))).not.toThrow();
  });
});

test('a second parser reads any added string as meant', () => {
  const units = fc.constantFrom(...'ay1 \n\t\r#:-"\'\\,[{|é\u0085\u2028\uFEFF\0');
  const texts = fc.constantFrom('a: 1\n', 'a:\n    b: 1\n', '{a: 1}\n', '{"a": 1}\n', 'a: 1');
  const property = fc.property(
    texts,
    fc.string({ unit: units }),
    fc.string({ unit: units }),
    (text, key, value) => {
      const output = edit(text, [{ path: ['new', key], items: [{ add: value }, { add: { value } }] }], true);
      expect(parse(output).new).toEqual({ [key]: [value, { value }] });
      expect(load(output).new).toEqual({ [key]: [value, { value }] });
    },
  );
  fc.assert(property, runs(200));
});
