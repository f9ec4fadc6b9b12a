import fc from 'fast-check';
import { expect, it } from 'vitest';
import { choose } from '../../src/charts/solve/choice.js';

const lists = fc.subarray(['a', 'b', 'c', 'd']);
const items = (keys) => keys.map((key) => ({ key }));
const keysOf = (list) => list.map(({ key }) => key);

/** Pods that join a fixed list with some of three paths, and each want some keys added and some gone. */
const charts = fc.record({
  current: fc.tuple(
    ...[0, 1, 2].map((path) => lists.map((keys) => keys.slice(0, 2).map((key) => key + path))),
  ),
  pods: fc.array(
    fc.record({
      paths: fc.subarray([0, 1, 2]),
      fixed: lists,
      add: lists,
      remove: fc.subarray(['a0', 'a1', 'b2']),
    }),
    { minLength: 1, maxLength: 4 },
  ),
});

it('gives no pod more than it asked for, takes none that it should keep, and owns up to the rest', () => {
  const property = fc.property(charts, ({ current, pods }) => {
    const paths = current.map((keys, index) => ({
      path: [`p${index}`],
      evidence: 'named',
      current: items(keys),
    }));
    const demands = pods.map(({ paths: own, fixed, add, remove }) => {
      const had = [...fixed, ...own.flatMap((index) => current[index])];
      const wanted = [...new Set([...had.filter((key) => !remove.includes(key)), ...add])];
      const need = wanted.join() === had.join() ? 'none' : 'change';
      return {
        paths: own.map((index) => paths[index]),
        fixed: items(fixed),
        had: items(had),
        wanted: items(wanted),
        optional: [],
        need,
      };
    });
    const { values, short } = choose(demands, { echoes: new Map() });
    for (const demand of demands) {
      const [had, wanted] = [keysOf(demand.had), keysOf(demand.wanted)];
      const result = keysOf([
        ...demand.fixed,
        ...demand.paths.flatMap((path) => values.get(path) ?? path.current),
      ]);
      expect(result.filter((key) => !had.includes(key) && !wanted.includes(key))).toEqual([]);
      expect(had.filter((key) => wanted.includes(key) && !result.includes(key))).toEqual([]);
      expect(new Set(result).size).toBe(result.length);
      expect(short.includes(demand)).toBe(result.toSorted().join() !== wanted.toSorted().join());
    }
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});
