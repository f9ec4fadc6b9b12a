import { type Data, dataAt, getAt, isData, textAt } from '../kube/path.js';

// Controllers that tolerate does not know may install charts, or deploy objects that they hold. Both show in the shape.

const CHART_KEY = /^(?:helm)?chart(?:name)?$/i;
const ADDRESS_KEY = /^(?:chart)?(?:repo(?:sitory)?(?:url|name)?|url|sourceRef)$/i;

const childrenOf = (value: unknown): unknown[] =>
  typeof value === 'object' && value !== null ? Object.values(value) : [];

/** The names of the charts that an object installs: each stands beside the address of its repository, or holds that. */
export function chartsIn(value: unknown): string[] {
  const keys = Object.keys(dataAt(value));
  const hasAddress = (data: unknown): boolean =>
    Object.keys(dataAt(data)).some((key) => ADDRESS_KEY.test(key));
  const own = keys
    .filter((key) => CHART_KEY.test(key))
    .flatMap((key) => {
      const chart = getAt(value, [key]);
      const name = typeof chart === 'string' ? chart : (textAt(chart, 'name') ?? textAt(chart, 'url'));
      return name && (hasAddress(value) || hasAddress(chart) || name.includes('://')) ? name : [];
    });
  return [...own, ...childrenOf(value).flatMap(chartsIn)];
}

/** Whether an object holds another of some kinds, as data or as text. A patch holds only a part of one. */
export function holdsObjects(object: Data, isKind: (kind: string) => boolean): boolean {
  const holds = (value: unknown): boolean => {
    if (typeof value === 'string')
      return (
        ['apiVersion', 'metadata', 'spec'].every((key) => value.includes(`${key}:`)) &&
        [...value.matchAll(/^ *kind: *["']?(\w+)/gm)].some(([, kind = '']) => isKind(kind))
      );
    const data = dataAt(value);
    const isObject = ['apiVersion', 'kind', 'metadata', 'spec'].every((key) => key in data);
    if (isObject && isKind(String(data.kind))) return true;
    return (
      isData(value)
        ? Object.entries(value).flatMap(([key, each]) => (/^patch/.test(key) ? [] : [each]))
        : childrenOf(value)
    ).some(holds);
  };
  return holds({ ...object, apiVersion: undefined, kind: undefined, metadata: undefined });
}
