import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { covers, identityKey, isTimed, matchesAllOf, matchKey } from '../../src/kube/toleration.js';
import { firstEviction } from '../../src/kube/admission.js';
import { mergeList, tolerationsOf } from '../../src/fields/tolerations/merge.js';
import { equal, exists, timed } from '../support/objects.js';

const adding = (tolerations, more = {}) => ({ name: 'a layer', additions: [{ tolerations }], ...more });
const removing = (...names) => ({ remove: names.map((name) => ({ name })) });
const merge = (had, ...layers) => tolerationsOf(mergeList(had, layers));
const everything = { operator: 'Exists' };
const forever = exists('a', 'NoExecute');
const narrow = equal('a', '1', 'NoExecute');

describe('merging', () => {
  it.each([
    ['puts ours last', [exists('b')], [exists('a')], [exists('b'), exists('a')]],
    ['leaves existing entries unjudged', [{ key: '!' }, { key: '!' }], [], [{ key: '!' }, { key: '!' }]],
    ['drops a repeat of ours', [], [exists('a'), exists('a')], [exists('a')]],
    ['reads no operator as Equal', [{ key: 'a', value: '1', effect: 'NoExecute' }], [narrow], null],
    ['drops what a wider entry covers', [everything], [equal('a', '1')], null],
    ['keeps ours beside a wider one of ours', [], [everything, exists('a')], [everything, exists('a')]],
    ['adds a wider entry', [equal('a', '1')], [exists('a')], [equal('a', '1'), exists('a')]],
    [
      'replaces the twin of a timed entry',
      [forever, exists('b')],
      [timed('a', 5)],
      [timed('a', 5), exists('b')],
    ],
    ['replaces a limit by none', [timed('a', 30), exists('b')], [forever], [exists('b'), forever]],
    [
      'replaces the limit on one value of the key',
      [{ ...narrow, tolerationSeconds: 30 }],
      [forever],
      [forever],
    ],
    [
      'replaces a limit by an entry for every effect',
      [timed('a', 30)],
      [{ key: 'a', operator: 'Exists' }],
      [{ key: 'a', operator: 'Exists' }],
    ],
    ['drops a limit that outranks the same entry', [timed('a', 30), forever], [forever], [forever]],
    [
      'puts an entry with no limit before a wider one with',
      [timed('a', 30)],
      [narrow],
      [narrow, timed('a', 30)],
    ],
    [
      'keeps the limit on a key that is not named',
      [timed('a', 30)],
      [everything],
      [timed('a', 30), everything],
    ],
    ['replaces another limit', [timed('a', 300)], [timed('a', 0)], [timed('a', 0)]],
    ['puts a timed entry before a wider one', [everything], [timed('a', 5)], [timed('a', 5), everything]],
    [
      'moves a timed entry that was outranked',
      [everything, timed('a', 5)],
      [timed('a', 5)],
      [timed('a', 5), everything],
    ],
    [
      'does not count on an entry that a twin replaces',
      [forever],
      [narrow, timed('a', 5)],
      [narrow, timed('a', 5)],
    ],
  ])('%s', (_, had, ours, wanted) => {
    expect(merge(had, adding(ours))).toEqual(wanted ?? had);
  });

  it('removes by key, and the keyless by ""', () => {
    const had = [everything, exists('a'), equal('a', '1'), exists('b')];
    expect(merge(had, adding([], removing('', 'a')))).toEqual([exists('b')]);
  });

  it('keeps a limit that a wider entry of ours would take over', () => {
    const wide = { operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 60 };
    const ours = [{ ...narrow, tolerationSeconds: 60 }, timed('a', 5)];
    expect(merge([wide], adding(ours))).toEqual([...ours, wide]);
  });

  it('adds an entry whose cover a later layer removes', () => {
    expect(merge([everything], adding([exists('a')]), adding([], removing('')))).toEqual([exists('a')]);
  });
});

describe('the laws of merging', () => {
  const entry = fc
    .tuple(
      fc.constantFrom(everything, { key: 'a', operator: 'Exists' }, { key: 'a', value: '1' }, { key: 'b' }),
      fc.constantFrom(
        {},
        { effect: 'NoSchedule' },
        { effect: 'NoExecute' },
        { effect: 'NoExecute', tolerationSeconds: 5 },
        { effect: 'NoExecute', tolerationSeconds: 60 },
      ),
    )
    .map(([who, effect]) => ({ ...who, ...effect }));
  const list = fc.array(entry, { maxLength: 4 });
  const layer = fc
    .tuple(
      list,
      fc.constantFrom({}, {}, { replace: true }, removing('a'), removing(''), removing('a:NoExecute')),
    )
    .map(([tolerations, more]) => adding(tolerations, more));
  const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 1500 });

  it('changes nothing the second time, where layers only add', () => {
    holds(list, list, (had, ours) => {
      expect(mergeList(merge(had, adding(ours)), [adding(ours)]).changed).toBe(false);
    });
  });

  it('adds and drops nothing the second time, whatever the layers', () => {
    holds(list, fc.array(layer, { maxLength: 3 }), (had, layers) => {
      const once = merge(had, ...layers);
      expect(
        merge(once, ...layers)
          .map(identityKey)
          .sort(),
      ).toEqual(once.map(identityKey).sort());
    });
  });

  it('loses no entry but one whose time limit is replaced, and reorders none that it was not asked for', () => {
    holds(list, list, (had, ours) => {
      const isReplaced = (each) =>
        ours.some(
          (one) =>
            matchKey(one) === matchKey(each) ||
            (isTimed(each) && one.key === each.key && matchesAllOf(one, each)),
        );
      const kept = had.filter((each) => !isReplaced(each));
      expect(merge(had, adding(ours)).filter((each) => kept.includes(each))).toEqual(kept);
    });
  });

  it('never evicts a pod for a taint that the last entry tolerates by its key, with no limit', () => {
    const lasting = entry.filter((each) => each.key && !isTimed(each) && each.effect !== 'NoSchedule');
    holds(list, list, lasting, (had, ours, last) => {
      const taint = { key: last.key, value: last.key === 'a' ? '1' : undefined, effect: 'NoExecute' };
      expect(firstEviction(merge(had, adding([...ours, last])), [taint])).toBeUndefined();
    });
  });

  it('tolerates all that was tolerated or asked for', () => {
    holds(list, list, (had, ours) => {
      const result = merge(had, adding(ours));
      expect([...had, ...ours].filter((each) => !result.some((one) => matchesAllOf(one, each)))).toEqual([]);
    });
  });

  it('doubles nothing', () => {
    holds(fc.uniqueArray(entry, { selector: identityKey }), fc.array(layer), (had, layers) => {
      const keys = merge(had, ...layers).map(identityKey);
      expect(keys).toEqual([...new Set(keys)]);
    });
  });

  it('lets the last timed entry decide its own eviction', () => {
    holds(list, list, entry.filter(isTimed), (had, ours, last) => {
      const first = merge(had, adding([...ours, last])).find((each) => matchesAllOf(each, last));
      expect(covers(first, last)).toBe(true);
    });
  });
});
