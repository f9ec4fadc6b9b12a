import { describe, expect, test } from 'vitest';
import { editDocument, withdraw } from '../../src/yaml/edit/index.js';
import { add, asDocument, set, yaml } from './support.js';

const marked = (text, ...edits) => editDocument(asDocument(text), edits, { mark: true });
const withdrawn = (text) => withdraw(asDocument(text));

describe('marks', () => {
  test('stand on each key and item that we add, and record what was replaced', () => {
    const before = 'a:\n  t: []  # none yet\n  disk: big hdd\n';
    expect(marked(before, add('a.t'), set('a.disk', 'ssd'), add('b.t'))).toBe(yaml`
      a:
        t: # tolerate: was []  # none yet
          - key: gpu # tolerate
            operator: Exists
        disk: ssd # tolerate: replaced " big hdd"
      b: # tolerate
        t: # tolerate
          - key: gpu # tolerate
            operator: Exists
      `);
  });

  test('follow a flow collection', () => {
    expect(marked('t: [a]\n', add('t', 1))).toMatch(
      /^t: \[a, {key: gpu, operator: Exists}\] # tolerate: owns \/1@\w{6}\n$/,
    );
  });

  test('record only the lines of a block scalar that changed', () => {
    const text = marked('values: |\n  a: 1\n  t: []\n  z: 1\n', set('values', 'a: 1\nt:\n- x\nz: 1\n'));
    expect(text).toMatch(
      /^values: \| # tolerate: replaced " \|\\n {2}t: \[\]", kept 1\+1 lines \(sum \w{6}\)\n/,
    );
  });

  test('survive a change of line ends', () => {
    const before = 'values: |\n  a: 1\nt:\n  []\n';
    const text = marked(before, set('values', 'b: 2\n'), add('t'));
    expect(withdrawn(text.replaceAll('\n', '\r\n'))).toBe(before.replaceAll('\n', '\r\n'));
  });

  test('pile up, and all come off', () => {
    const text = marked(marked('a: x\nt: [a]\n', set('a', 'y'), add('t', 1)), set('a', 'z'), add('t', 2));
    expect(withdrawn(text)).toBe('a: x\nt: [a]\n');
  });
});

describe("the user's own stays", () => {
  test.each([
    {
      name: 'an entry added to a list that we created',
      text: 'a: # tolerate\n  t: # tolerate\n  - key: gpu # tolerate\n    operator: Exists\n  - key: mine\n',
      left: 'a:\n  t:\n  - key: mine\n',
    },
    {
      name: 'a key under a parent that we created',
      text: 'a: # tolerate: was {} # why\n  mine: 1\n  t: # tolerate\n  - x # tolerate\n',
      left: 'a: # why\n  mine: 1\n',
    },
    {
      name: 'an entry adopted by deleting the comment',
      text: 't: # tolerate\n- key: adopted\n- key: ours # tolerate\n',
      left: 't:\n- key: adopted\n',
    },
    { name: 'an entry typed into our empty list', text: 't: [mine] # tolerate\n', left: 't: [mine]\n' },
    {
      name: 'a key added to a file that was {}',
      text: '# tolerate: was {}\na: 1 # tolerate\nmine: 2\n',
      left: 'mine: 2\n',
    },
    {
      name: 'a comment among our lines',
      text: 'z: 1\nt: # tolerate\n# mine\n- x # tolerate\n',
      left: 'z: 1\n# mine\n',
    },
    {
      name: 'entries around ours in a flow list',
      text: marked('t: [a]\n', add('t', 1)).replace('[a', '[first, a').replace('}]', '}, last]'),
      left: 't: [first, a, last]\n',
    },
    {
      name: 'a block scalar edited since we wrote it',
      text: `${marked('values: |\n  a: 1\n', set('values', 'a: 1\nb: 2\n'))}  mine: 3\n`,
      left: 'values: |\n  a: 1\n  b: 2\n  mine: 3\n',
    },
    {
      name: 'an alias that we wrote out and the user added to',
      text: `${marked('a: &t\n- x\nb: *t\n', add('b', 1))}- mine\n`,
      left: 'a: &t\n- x\nb:\n- x\n- mine\n',
    },
  ])('$name', ({ text, left }) => {
    expect(withdrawn(text)).toBe(left);
  });

  test.each([
    '- key: spot # tolerate spot nodes\n',
    '- key: spot # tolerate: only at night\n',
    '- key: spot # we # tolerate\n',
    '# tolerate\n- key: spot\n',
    'a: "one # tolerate\n  two"\n',
    'a: |\n  t: # tolerate\n  - key: x # tolerate\n',
  ])('%j holds no mark', (text) => {
    expect(withdrawn(text)).toBe(text);
  });
});

test('text without a mark is not even parsed', () => {
  expect(withdrawn('{{ not yaml')).toBe('{{ not yaml');
});

test('an entry of ours that the user has aliased is an error, not a broken file', () => {
  expect(() => withdrawn('t:\n- &gpu x # tolerate\nu: *gpu\n')).toThrow('unidentified alias "gpu"');
});
