import { describe, expect, test } from 'vitest';
import { canMark, editDocument, isSops, withdraw } from '../../src/yaml/edit/index.js';
import { add, asDocument, GPU, set, yaml } from './support.js';

const examples = [
  {
    name: 'creates a list indented as the others are',
    edits: [add('spec.tolerations')],
    before: yaml`
      spec:
        containers:
        - name: 'app'   # the only one

      # the end
      `,
    after: yaml`
      spec:
        containers:
        - name: 'app'   # the only one
        tolerations:
        - key: gpu
          operator: Exists

      # the end
      `,
  },
  {
    name: 'creates parents with the step of the file',
    edits: [add('a.pod.tolerations'), set('a.pod.nodeSelector.spot', 'true')],
    before: yaml`
      a:
          resources: {}
              # limits: {}
      b: 1
      `,
    after: yaml`
      a:
          resources: {}
              # limits: {}
          pod:
              tolerations:
                  - key: gpu
                    operator: Exists
              nodeSelector:
                  spot: "true"
      b: 1
      `,
  },
  {
    name: 'adds in front and at the end, and removes',
    edits: [{ path: ['t'], items: [{ add: 'first' }, { keep: 0 }, { keep: 2 }, { add: 'last' }] }],
    removes: true,
    before: 't:\n  # about a\n  - a\n  - b # goes\n  - c\nz: 1\n',
    after: 't:\n  - first\n  # about a\n  - a\n  - c\n  - last\nz: 1\n',
  },
  {
    name: 'writes an emptied list as []',
    edits: [{ path: ['t'], items: [] }],
    removes: true,
    before: 't: # why\n- key: a\n  value: b\nz: 1\n',
    after: 't: [] # why\nz: 1\n',
  },
  ...['', ' []', ' null', ' ~', '\n  []'].map((empty) => ({
    name: `fills ${JSON.stringify(`t:${empty}`)}`,
    edits: [add('t')],
    before: `t:${empty}  # why\nz: 1\n`,
    after: 't:  # why\n  - key: gpu\n    operator: Exists\nz: 1\n',
  })),
  ...[
    ['', 'a: 1\n'],
    ['# nothing yet\n', '# nothing yet\na: 1\n'],
    ['{}\n', 'a: 1\n'],
    ['---\n...\n', '---\na: 1\n...\n'],
    ['%YAML 1.1\n---\nb: 2\n', '%YAML 1.1\n---\nb: 2\na: 1\n'],
    ['\uFEFFb: 2\r\nc: 3', '\uFEFFb: 2\r\nc: 3\r\na: 1'],
    ['b: |+\n  text\n\n', 'b: |+\n  text\n\na: 1\n'],
    ['b: |\n  a: 0\n  # text\n\n', 'b: |\n  a: 0\n  # text\na: 1\n\n'],
    ['b: 2\nc: |\n  no line end', 'b: 2\na: 1\nc: |\n  no line end'],
    ['b: [\n"lax"\n]\n', 'b: [\n"lax"\n]\na: 1\n'],
    ['{b: 2}\n', '{b: 2, a: 1}\n'],
  ].map(([before, after]) => ({
    name: `adds a key to ${JSON.stringify(before)}`,
    edits: [set('a', 1)],
    before,
    after,
  })),
  {
    name: 'edits the first key of an item, and an empty item',
    edits: [add('items.0.tolerations'), set('items.1.a', 1)],
    before: 'items:\n- tolerations: []\n  name: x\n- {}\n',
    after: 'items:\n- tolerations:\n  - key: gpu\n    operator: Exists\n  name: x\n- a: 1\n',
  },
  {
    name: 'edits a document that is a list',
    edits: [add('', 1)],
    before: '---\n- key: a\n',
    after: '---\n- key: a\n- key: gpu\n  operator: Exists\n',
  },
  {
    name: 'keeps flow style',
    edits: [add('a', 1), add('b', 1)],
    before: 'a: [ {key: x} ] # one\nb: [\n  {key: x} # two\n]\n',
    after:
      'a: [ {key: x}, {key: gpu, operator: Exists} ] # one\n' +
      'b: [\n  {key: x}, # two\n  {key: gpu, operator: Exists}\n]\n',
  },
  {
    name: 'writes a multi-line string as a literal, indented as the old one',
    edits: [set('helm.values', 'a: 1\nb: 2\n')],
    before: 'helm:\n  values: | # inline\n      a: 1\n  z: 1\n',
    after: 'helm:\n  values: | # inline\n      a: 1\n      b: 2\n  z: 1\n',
  },
  {
    name: 'quotes a multi-line string where a literal would take in a comment',
    edits: [set('values', 'a: 1\n')],
    before: 'values: ""\n  # b: 2\n',
    after: 'values: "a: 1\\n"\n  # b: 2\n',
  },
  {
    name: 'applies overlapping edits in order',
    edits: [set('a', { b: 1 }), set('a.c', 2)],
    before: 'z: 1\n',
    after: 'z: 1\na:\n  b: 1\n  c: 2\n',
  },
  {
    name: 'edits once under an anchor when every alias gets the same edit',
    edits: [add('a.t', 1), add('b.t', 1), add('c.t', 1)],
    before: 'a: &pod\n  t:\n  - x\nb: *pod\nc:\n  <<: *pod\n',
    after: 'a: &pod\n  t:\n  - x\n  - key: gpu\n    operator: Exists\nb: *pod\nc:\n  <<: *pod\n',
  },
  {
    name: 'turns an edited alias into a merge with an override',
    edits: [add('b.t', 1)],
    before: 'a: &pod\n  name: x\n  t: [x]\nb: *pod\n',
    after:
      'a: &pod\n  name: x\n  t: [x]\nb:\n  <<: *pod\n  t:\n    - x\n    - key: gpu\n      operator: Exists\n',
  },
  {
    name: 'writes out, as typed, an alias that must not change',
    edits: [set('a.new', 1)],
    before: 'a: &pod\n  mode: 0644\n  on: yes\nb: *pod\n',
    after: 'a: &pod\n  mode: 0644\n  on: yes\n  new: 1\nb:\n  mode: 0644\n  on: yes\n',
  },
  {
    name: 'gives a merging map the old value of a key that changes',
    edits: [set('a.x', 2)],
    before: 'a: &pod\n  x: 1\nb:\n  <<: *pod\n',
    after: 'a: &pod\n  x: 2\nb:\n  <<: *pod\n  x: 1\n',
  },
];

describe.each(examples)('$name', ({ before, after, edits, removes }) => {
  test('as shown', () => {
    expect(editDocument(asDocument(before), edits)).toBe(after);
  });

  if (removes) return;
  test('and takes it back when marked', () => {
    const marked = editDocument(asDocument(before), edits, { mark: true });
    expect(marked).toContain('# tolerate');
    expect(withdraw(asDocument(marked))).toBe(before);
  });
});

describe('JSON', () => {
  const before = { spec: { tolerations: [{ key: 'a' }], empty: [], none: null } };
  const after = {
    spec: { tolerations: [{ key: 'a' }, GPU], empty: [GPU], none: { a: 'x\ny' }, fresh: [GPU] },
  };
  const edits = [
    add('spec.tolerations', 1),
    add('spec.empty'),
    set('spec.none.a', 'x\ny'),
    add('spec.fresh'),
  ];

  test.each([0, 2, 4, '\t'])('keeps an indentation of %j, and gets no marks', (indent) => {
    const document = asDocument(JSON.stringify(before, null, indent));
    expect(canMark(document)).toBe(false);
    expect(editDocument(document, edits, { mark: true })).toBe(JSON.stringify(after, null, indent));
  });

  test('a lone {} is JSON only in a .json file', () => {
    expect(canMark(asDocument('{}\n'))).toBe(true);
    expect(editDocument({ text: '{}\n', file: 'a.json', line: 1 }, [set('a', 1)])).toBe('{\n  "a": 1\n}\n');
  });
});

describe('refusals name their place in the stream', () => {
  test.each([
    [
      '---\nspec:\n  t: none\n',
      add('spec.t'),
      'a.yaml:12:3: error: spec.t cannot be edited, because it is not a list\n  fix: make it a list',
    ],
    [
      'spec: [a]\n',
      add('spec.t'),
      'a.yaml:10:1: error: spec cannot be edited, because it is not a mapping\n  fix: make it a mapping',
    ],
    [
      'a: !x 1\nb: [\nc]\n',
      add('t'),
      /^a.yaml:12:1: error: this is not strictly valid YAML.*\n.*more indentation$/,
    ],
    [
      'a: &x {t: 1}\nb:\n  <<: *x\n',
      set('b.t', undefined),
      /^a.yaml:11:1: error: b.t cannot be edited without changing/,
    ],
    [
      'a: &x {t: [1]}\nb:\n  t: [2]\n  <<: *x\n',
      add('b.t', 1),
      /^a.yaml:12:3: error: the merge key .*kubectl and helm.*\n.*above t$/,
    ],
    ['a: &x {u: 1}\nb:\n  t: [2]\n  <<: *x\n', add('a.t'), /^a.yaml:12:3: error: the merge key/],
  ])('%j', (text, edit, message) => {
    expect(() => editDocument({ text, file: 'a.yaml', line: 10 }, [edit])).toThrow(message);
  });
});

test('an edit that changes nothing leaves the text alone', () => {
  const text = "a: 'x'\nt: [ b ]\n";
  const edits = [set('a', 'x'), { path: ['t'], items: [{ keep: 0 }] }];
  expect(editDocument(asDocument(text), edits, { mark: true })).toBe(text);
});

test("SOPS metadata is told from a chart's sops settings", () => {
  expect(isSops({ data: 'ENC[...]', sops: { mac: 'ENC[...]', version: '3.9.0' } })).toBe(true);
  expect([{ sops: { enabled: true } }, { sops: true }, null, []].filter(isSops)).toEqual([]);
});
