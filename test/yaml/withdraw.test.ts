import { describe, expect, test } from 'vitest';
import { collecting } from '../../src/diagnostics/failure.js';
import { editDocument, settled, withdraw } from '../../src/yaml/edit/index.js';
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

  test('say what they are about, on a field that a bare mark does not count on', () => {
    const before = 'args:\n  - a\nname: null\n';
    const text = marked(before, add('args', 1), set('name', 'x'), set('priorityClassName', 'high'));
    expect(text).toContain(
      'name: x # tolerate: replaced " null"\npriorityClassName: high # tolerate: added this key\n',
    );
    expect(marked('r:\n  - a\n', { path: ['r'], items: [{ keep: 0 }, { add: '../b' }] })).toBe(
      'r:\n  - a\n  - ../b # tolerate: added this item\n',
    );
    expect(withdrawn(text)).toBe(before);
  });

  test('follow a flow collection, and name our data in it', () => {
    expect(marked('t: [a]\n', add('t', 1))).toBe(
      't: [a, {key: gpu, operator: Exists}] # tolerate: added [1] = {key: gpu, operator: Exists}\n',
    );
    expect(
      marked('p: {a: 1, b: 2}\n', set('p.a', 3), set('p.b', undefined), set('p.c.d', 'two words')),
    ).toMatch(
      / # tolerate: removed b \(key 2, "b: 2"\) # tolerate: set a = 3, was " 1"; added c; added c.d = \(checksum \w{6}\)\n$/,
    );
  });

  test('record a removed key, which comes back with its comments', () => {
    const before = 'nodeSelector:\n  # the old pool\n  old: a # why\n  disk: ssd\n';
    const text = marked(before, set('nodeSelector.old', undefined), set('nodeSelector.new', 'b'));
    expect(text.split('\n')).toEqual([
      'nodeSelector: # tolerate: removed old (key 1, "# the old pool\\nold: a # why")',
      '  disk: ssd',
      '  new: b # tolerate',
      '',
    ]);
    expect(withdrawn(text)).toBe(before);
    expect(withdrawn(text.replaceAll('\n  ', '\n    '))).toBe(before.replaceAll('\n  ', '\n    '));
  });

  test('stand only on what is new in a replaced collection', () => {
    const before = 'affinity:\n  terms:\n    - match: [a] # mine\n';
    expect(marked(before, set('affinity', { terms: [{ match: ['a', 'b'] }], more: 1 }))).toBe(yaml`
      affinity:
        terms:
          - match: [a, b] # tolerate: added [1] = b # mine
        more: 1 # tolerate: added this key
      `);
  });

  test('record only the lines of a block scalar that changed, however it is indented later', () => {
    const before = 'values: |\n  a: 1\n  t: []\n  z: 1\n';
    const text = marked(before, set('values', 'a: 1\nt:\n- x\nz: 1\n'));
    expect(text).toMatch(
      /^values: \| # tolerate: replaced " \|\\n {2}t: \[\]", kept the first 1 and last 1 lines \(checksum \w{6}\)\n/,
    );
    expect(withdrawn(text.replaceAll('\n  ', '\n    '))).toBe(before.replaceAll('\n  ', '\n    '));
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
      text: 'a: # tolerate\n  tolerations: # tolerate\n  - key: gpu # tolerate\n    operator: Exists\n  - key: mine\n',
      left: 'a:\n  tolerations:\n  - key: mine\n',
    },
    {
      name: 'a key under a parent that we created',
      text: 'a: # tolerate: was {} # why\n  mine: 1\n  tolerations: # tolerate\n  - key: x # tolerate\n',
      left: 'a: # why\n  mine: 1\n',
    },
    {
      name: 'an entry adopted by deleting the comment',
      text: 'tolerations: # tolerate\n- key: adopted\n- key: ours # tolerate\n',
      left: 'tolerations:\n- key: adopted\n',
    },
    {
      name: 'an entry typed into our empty list',
      text: 'tolerations: [{key: mine}] # tolerate\n',
      left: 'tolerations: [{key: mine}]\n',
    },
    {
      name: 'a key added to a file that was {}',
      text: '# tolerate: was {}\ntolerations: [] # tolerate\nmine: 2\n',
      left: 'mine: 2\n',
    },
    {
      name: 'a comment among our lines',
      text: 'z: 1\ntolerations: # tolerate\n# mine\n- key: x # tolerate\n',
      left: 'z: 1\n# mine\n',
    },
    {
      name: 'entries around ours in a flow list',
      text: marked('t: [a]\n', add('t', 1)).replace('[a', '[first, a').replace('}]', '}, last]'),
      left: 't: [first, a, last]\n',
    },
    {
      name: 'an entry added to a list that we created in flow style',
      text: marked('p: {a: 1}\n', add('p.t')).replace('Exists}]', 'Exists}, mine]'),
      left: 'p: {a: 1, t: [mine]}\n',
    },
    {
      name: 'an item whose first key is ours, after sorting',
      text: 'workers:\n- tolerations: # tolerate\n  - key: x # tolerate\n  zone: a\n',
      left: 'workers:\n-\n  zone: a\n',
    },
    {
      name: 'a value that yq moved one of our marks to',
      text: 'image: app # tolerate: was []\n',
      left: 'image: app\n',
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
    'args: # tolerate\n- --quiet # tolerate\n',
    'env:\n- name: TAINT # tolerate\n  value: a:NoSchedule # tolerate\n',
    'spec: # tolerate\n  replicas: 1 # tolerate\n  args: [] # tolerate\n  selector:\n    app: a # tolerate\n',
    'matchExpressions:\n- key: a # tolerate\n  operator: Exists\n',
    'taints:\n- key: a # tolerate\n  effect: NoSchedule\n',
    'tolerateAllTaints: true # tolerate\npriorityClassName: low # tolerate\n',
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

test('an item goes whole, on whichever of its lines the mark stands', () => {
  const text = 'tolerations:\n- key: own\n- effect: NoSchedule\n  key: a  # tolerate\n  operator: Exists\n';
  expect(withdrawn(text)).toBe('tolerations:\n- key: own\n');
});

test('an "owns" mark holds after sorting, whatever order the spec had the fields in', () => {
  const sorted = '{effect: NoExecute, key: example.com/unreachable, operator: Exists, tolerationSeconds: 60}';
  expect(withdrawn(`t: [a, ${sorted}] # tolerate: owns /1@haybw8\n`)).toBe('t: [a]\n');
});

describe('cannot-edit', () => {
  const refusalOf = (text) => {
    const findings = [];
    collecting(findings, () => withdrawn(text));
    return findings.map(({ code, at }) => [code, at.line]);
  };

  test('an entry of ours that the user has aliased', () => {
    expect(refusalOf('tolerations:\n- &gpu {key: x} # tolerate\nu: *gpu\n')).toEqual([['cannot-edit', 2]]);
  });

  test("the user's old value, where they have added to its replacement", () => {
    const text = marked('terms:\n- a\n- b\n', set('terms', ['c']));
    expect(refusalOf(`${text}- mine\n`)).toEqual([['cannot-edit', 1]]);
    const inFlow = marked('p: {terms: [a, b]}\n', set('p.terms', ['c'])).replace('[c]', '[c, mine]');
    expect(refusalOf(inFlow)).toEqual([['cannot-edit', 1]]);
  });
});

describe('the text on disk', () => {
  const edited = marked('tolerations:\n- key: own\n', add('tolerations', 1));

  test('stays when only its form differs', () => {
    const onDisk = edited.replace('gpu #', "'gpu'  #");
    expect(settled(onDisk, edited)).toBe(onDisk);
  });

  test.each([
    ['its data', edited.replace('Exists', 'Equal')],
    ['what is ours', edited.replace(' # tolerate', '')],
  ])('goes when %s differs', (_, onDisk) => {
    expect(settled(onDisk, edited)).toBe(edited);
  });
});
