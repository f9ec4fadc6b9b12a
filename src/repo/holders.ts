import { type Data, dataAt, textAt } from '../kube/path.js';

// Controllers that tolerate does not know may install charts, or deploy objects that they hold. Both show in the shape.

const CHART_KEY = /^(?:helm)?chart(?:name)?$/i;
const ADDRESS_KEY = /^(?:chart)?(?:repo(?:sitory)?(?:url|name)?|url|sourceRef)$/i;

const childrenOf = (value: unknown): [key: string, child: unknown][] =>
  typeof value === 'object' && value !== null ? Object.entries(value) : [];

const hasAddress = (value: unknown): boolean => childrenOf(value).some(([key]) => ADDRESS_KEY.test(key));

/** The names of the charts that an object installs: each stands beside the address of its repository, or holds that. */
export function chartsIn(value: unknown): string[] {
  const children = childrenOf(value);
  const own = children.flatMap(([key, chart]) => {
    if (!CHART_KEY.test(key)) return [];
    const name = typeof chart === 'string' ? chart : (textAt(chart, 'name') ?? textAt(chart, 'url'));
    return name && (hasAddress(value) || hasAddress(chart) || name.includes('://')) ? name : [];
  });
  return [...own, ...children.flatMap(([, child]) => chartsIn(child))];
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
    return childrenOf(value).some(([key, child]) => !key.startsWith('patch') && holds(child));
  };
  return holds({ ...object, apiVersion: undefined, kind: undefined, metadata: undefined });
}
