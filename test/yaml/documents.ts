import fc from 'fast-check';

/** Decisions are drawn from a list of numbers, so a failing case shrinks towards the first of each choice. */
export class Dice {
  private next = 0;
  constructor(private readonly numbers) {}
  below = (bound) => (this.numbers[this.next++] ?? 0) % bound;
  oneIn = (odds) => this.below(odds) === odds - 1;
  pick = (choices) => choices[this.below(choices.length)];
  some = (most, make) => Array.from({ length: 1 + this.below(most) }, (_, index) => make(index));
}

export const choices = fc.array(fc.noBias(fc.nat(5039)), { maxLength: 250, size: 'max' });

const KEYS = ['spec', 'tolerations', 'a', 'b', 'x.io/y', 'on', 'two words'];
const SCALARS = [
  'x',
  '1',
  'true',
  'two words',
  "'it''s'",
  '"a # tolerate"',
  'a#b',
  'http://h:1/p',
  '""',
  '-1',
];
const EMPTIES = ['[]', '{}', 'null', '~', '[ ]'];
const COMMENTS = ['# note', '# tolerate spot nodes', "# it's: [odd", '#'];
const BLOCK_LINES = [
  'text',
  'tolerations: # tolerate',
  '- key: a # tolerate',
  '',
  '  deeper',
  '# not a comment',
];

/** Writes YAML by hand, in more styles than any printer would. */
class Author {
  /** The anchors that are complete, and whether each is on a mapping. */
  private anchors = [];
  private named = 0;

  constructor(
    private readonly dice,
    private readonly features,
  ) {
    this.step = dice.pick([2, 4, 1, 3]);
    this.listIndent = dice.pick([0, this.step]);
    this.dash = dice.pick(['- ', '- ', '-   ']);
  }

  comment = () => (this.dice.oneIn(6) ? this.dice.pick([' ', '   ']) + this.dice.pick(COMMENTS) : '');

  filler(column) {
    if (!this.dice.oneIn(7)) return '';
    const margin = ' '.repeat(this.dice.pick([column, 0, column + 2]));
    return this.dice.pick(['\n', `${margin}# between\n`, `${margin}\n`]);
  }

  keys(most) {
    const keys = new Set(this.dice.some(most, () => this.dice.pick(KEYS)));
    return [...keys].map((key) => (this.dice.oneIn(9) ? this.dice.pick([`"${key}"`, `'${key}'`]) : key));
  }

  merge() {
    const maps = this.anchors.filter(({ isMap }) => isMap).map(({ name }) => `*${name}`);
    if (maps.length === 0 || !this.dice.oneIn(3)) return [];
    const sources = this.dice.some(2, () => this.dice.pick(maps));
    return [`<<: ${sources.length > 1 ? `[${sources.join(', ')}]` : sources[0]}`];
  }

  /** A value that starts with a blank or a line break: an alias, or `write`'s with or without an anchor. */
  shared(write, ending) {
    const { dice } = this;
    if (this.anchors.length > 0 && dice.oneIn(4)) return ` *${dice.pick(this.anchors).name}${ending}`;
    if (!this.features.anchors || !dice.oneIn(3)) return write(false).text;
    const name = `n${this.named++}`;
    const { text, isMap } = write(true);
    this.anchors.push({ name, isMap });
    return ` &${name}${text}`;
  }

  flow(column, depth) {
    const { dice } = this;
    const isMap = dice.oneIn(2);
    const value = () =>
      this.shared(() => {
        if (depth > 0 && dice.oneIn(2)) return this.flow(column + 2, depth - 1);
        return { text: ` ${dice.pick([...SCALARS, ...EMPTIES])}` };
      }, '');
    const entries = isMap
      ? [...this.merge(), ...this.keys(3).map((key) => `${key}:${value()}`)]
      : dice.some(3, () => value().trimStart());
    const margin = ' '.repeat(column + 4);
    const last = dice.pick(['', '', ',']);
    const body = dice.pick([
      () => entries.join(', ') + last,
      () => ` ${entries.join(dice.pick([', ', ',', ' , ', `,\n${margin}`, `\n${margin}, `]))} `,
      () => {
        const line = (entry, index) => `${margin} ${entry}${index < entries.length - 1 ? ',' : last}`;
        return `\n${entries.map((entry, index) => `${line(entry, index)}${this.comment()}\n`).join('')}${margin}`;
      },
    ])();
    return { text: isMap ? ` {${body}}` : ` [${body}]`, isMap };
  }

  leaf(column, inList) {
    const { dice } = this;
    const margin = ' '.repeat(column + 2);
    return dice.pick([
      () => ` ${dice.pick(SCALARS)}${this.comment()}\n`,
      // js-yaml takes the dash that follows a bare one for its sibling, even if it is indented less.
      () => `${inList ? ' ~' : ''}${this.comment()}\n`,
      () => ` ${dice.pick(EMPTIES)}${this.comment()}\n`,
      () => ` ${dice.pick(SCALARS)}${dice.pick(['', ' '])}\n`,
      () => `${this.comment()}\n${margin}${dice.pick([...EMPTIES, 'x'])}${this.comment()}\n`,
      () => dice.pick([` one\n${margin}two\n`, ` "one\n${margin}b: two"\n`, ` 'one\n\n${margin}# two'\n`]),
      () => {
        const lines = ['first', ...dice.some(3, () => dice.pick(BLOCK_LINES))];
        const header = dice.pick(['|', '|-', '|+', '>', '>+', '|2']) + this.comment();
        return ` ${header}\n${lines.map((line) => `${line && margin + line}\n`).join('')}`;
      },
    ])();
  }

  /** What follows a `:` or `-` at `column`, through the end of its last line. */
  value(column, depth, inList) {
    const { dice } = this;
    return this.shared((isAnchored) => {
      const shape = dice.pick(depth > 0 ? ['leaf', 'map', 'list', 'map', 'flow'] : ['leaf']);
      if (shape === 'flow' && this.features.flow) {
        const { text, isMap } = this.flow(column, 2);
        return { text: `${text}${this.comment()}\n`, isMap };
      }
      if (shape !== 'map' && shape !== 'list') return { text: this.leaf(column, inList) };
      const indent = inList ? this.dash.length : shape === 'map' ? this.step : this.listIndent;
      const lines = this[shape](column + indent, depth - 1);
      // The editor refuses to put an item in front of `- - &a x`.
      const mayBeCompact = inList && !isAnchored && (shape === 'map' || !this.features.anchors);
      const isCompact = mayBeCompact && !dice.oneIn(6);
      const text = isCompact ? lines.slice(column + 1) : `${this.comment()}\n${this.filler(column)}${lines}`;
      return { text, isMap: shape === 'map' };
    }, '\n');
  }

  map(column, depth) {
    const margin = ' '.repeat(column);
    const merge = this.merge().map((line) => `${margin}${line}\n`);
    const entry = (key) => `${margin}${key}:${this.value(column, depth, false)}${this.filler(column)}`;
    return [...merge, ...this.keys(4).map(entry)].join('');
  }

  list(column, depth) {
    const item = () => `${' '.repeat(column)}-${this.value(column, depth, true)}${this.filler(column)}`;
    return this.dice.some(3, item).join('');
  }

  document() {
    const { dice } = this;
    const opening = dice.pick(['', '---\n', '# header\n\n', '--- # first\n', '%YAML 1.1\n---\n', '\uFEFF']);
    const body = dice.pick([
      ...Array(6).fill(() => this.map(0, 3)),
      () => this.list(0, 3),
      () => this.map(2, 2),
      () => dice.pick(['', '{}\n', '[] # none\n', 'null\n']),
      () => (this.features.flow ? `${this.flow(0, 2).text.trimStart()} # not JSON\n` : ''),
    ])();
    let text = opening + body + (body && dice.oneIn(12) ? '...\n' : '');
    if (dice.oneIn(5)) text = text.replace(/\n$/, '');
    return dice.oneIn(4) ? text.replaceAll('\n', '\r\n') : text;
  }
}

export const randomDocument = (dice, features) => new Author(dice, features).document();

const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function placesIn(value, path = []) {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const below = children.flatMap(([key, child]) =>
    placesIn(child, [...path, Array.isArray(value) ? +key : key]),
  );
  return [{ path, value }, ...below];
}

const ITEMS = [
  { key: 'gpu', operator: 'Exists' },
  { key: 'a', value: 'true', tolerationSeconds: 5 },
  'no',
  {},
];
const STRINGS = ['ssd', '010', 'a: b # c', '', 'first\ntext\nmore\n', 'a\nb', ' a\nb\n', 'a\n\n'];
const VALUES = [...STRINGS, 1, null, [], { disk: 'ssd', more: [{ a: 1 }] }, { a: 'x' }, [['x'], 1]];

/** With marks, only a key of a mapping under a key can be removed. */
export const isUnderKey = (path) =>
  path.length > 1 && path.slice(-2).every((step) => typeof step === 'string');

function randomEdit(dice, place, { removes, replaces, removesKeys }) {
  let { path, value } = place;
  if (removesKeys && isUnderKey(path) && dice.oneIn(2)) return [{ path, value: undefined }];
  if (isMap(value) || (value === null && dice.oneIn(2))) {
    path = [...path, ...dice.some(2, () => dice.pick(['new', 'n', 'y.io/z']))];
    value = undefined;
  }
  const isList = Array.isArray(value);
  if (path.length === 0 && !isList && value !== null) return [];
  if (path.length > 0 && (!(isList || value == null) || dice.oneIn(4))) {
    return replaces || value === undefined ? [{ path, value: dice.pick(VALUES) }] : [];
  }
  const items = (value ?? []).map((_, keep) => ({ keep })).filter(() => !(removes && dice.oneIn(2)));
  if (!(removes && dice.oneIn(3)) || path.length === 0) {
    dice.some(2, () =>
      items.splice(items.length - dice.below(items.length + 1), 0, { add: dice.pick(ITEMS) }),
    );
  }
  return [{ path, items }];
}

/** Edits that do not overlap. Places that share an object often get the same one. */
export function randomEdits(dice, data, allowed) {
  const places = placesIn(data);
  const edits = dice
    .some(3, () => {
      const place = dice.pick(places);
      const isShared = ({ value }) => typeof value === 'object' && value !== null && value === place.value;
      const twins = dice.oneIn(2) ? places.filter(isShared) : [];
      return randomEdit(dice, place, allowed).flatMap((edit) => [
        edit,
        ...twins.map(({ path }) => ({ ...edit, path: [...path, ...edit.path.slice(place.path.length)] })),
      ]);
    })
    .flat();
  const overlap = (a, b) => a.path.every((step, index) => index >= b.path.length || step === b.path[index]);
  const wantsList = (edit) => data === null && edit.path.length === 0;
  return edits.filter(
    (edit, index) => !edits.slice(0, index).some((other) => overlap(edit, other) || wantsList(other)),
  );
}

/** The meaning of edits, written apart from the editor. */
export function applied(data, edits) {
  const top = { root: JSON.parse(JSON.stringify(data)) };
  for (const edit of edits) {
    const path = ['root', ...edit.path];
    const parent = path.slice(0, -1).reduce((node, step) => (node[step] ??= {}), top);
    const old = parent[path.at(-1)];
    const value = edit.items?.map((item) => ('keep' in item ? old[item.keep] : item.add)) ?? edit.value;
    if (value === undefined) delete parent[path.at(-1)];
    else parent[path.at(-1)] = structuredClone(value);
  }
  return top.root;
}
