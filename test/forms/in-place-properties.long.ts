import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Document, parse, visit } from 'yaml';
import { generate } from '../../src/index.js';
import { getAt, withAt } from '../../src/kube/path.js';
import { FORMATTERS } from '../support/formatters.js';
import { enter } from '../support/library.js';
import { runs } from '../yaml/support.js';

const OWN = [
  { key: 'own', operator: 'Exists' },
  { effect: 'NoExecute', key: 'example.com/own', tolerationSeconds: 30, value: 'true' },
  { key: 'spot', operator: 'Equal', value: 'true', effect: 'NoSchedule' },
];
/** None covers another, so the plan is the user's entries and then those of these that are new. */
const WANTED = [
  OWN[2],
  { key: 'dedicated', operator: 'Exists', effect: 'NoSchedule' },
  { key: 'example.com/a-pool-with-a-long-name', operator: 'Equal', value: '1.10', effect: 'NoSchedule' },
  { operator: 'Exists', effect: 'PreferNoSchedule' },
];
const POOL = { labels: { 'example.com/pool': 'on' } };

const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'a' }, spec });
const application = (helm) =>
  object('argoproj.io/v1alpha1', 'Application', { source: { repoURL: 'x', path: 'absent', helm } });
const helm = { paths: ['web.tolerations'] };

/** Each has its component, and its document with the place of the pod's fields. With no chart, none needs helm. */
const SOURCES = [
  {
    component: { manifests: 'a.yaml' },
    data: object('apps/v1', 'Deployment', { template: { spec: { containers: [{ name: 'a' }] } } }),
    pod: ['spec', 'template', 'spec'],
  },
  {
    component: { manifests: 'a.yaml', workloads: [{ match: { kind: 'Pod', name: 'a' } }] },
    data: { apiVersion: 'v1', kind: 'List', items: [object('v1', 'Pod', { hostname: 'a' })] },
    pod: ['items', 0, 'spec'],
  },
  { component: { helm: { ...helm, values: ['a.yaml'] } }, data: { zone: 'a' }, pod: ['web'] },
  {
    component: { helm: { paths: ['workers[0].tolerations'], values: ['a.yaml'] } },
    data: { workers: [{ zone: 'a' }] },
    pod: ['workers', 0],
  },
  {
    component: { flux: 'a.yaml', helm },
    data: object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { chartRef: { kind: 'HelmChart', name: 'a' } }),
    pod: ['spec', 'values', 'web'],
  },
  {
    component: { argocd: 'a.yaml', helm },
    data: application({ valuesObject: { zone: 'a' } }),
    pod: ['spec', 'source', 'helm', 'valuesObject', 'web'],
  },
  {
    component: { argocd: 'a.yaml', helm },
    data: application({ values: { zone: 'a' } }),
    pod: ['spec', 'source', 'helm', 'values', 'web'],
    string: ['spec', 'source', 'helm', 'values'],
  },
];

const styles = fc.record({
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
  defaultStringType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
  flowKeys: fc.subarray(['tolerations', 'nodeSelector', 'web'], { maxLength: 2 }),
});

/** The user's `args` get a comment that reads as our mark does. */
function print(data, { flowKeys, ...options }) {
  const document = new Document(data, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value }) {
      if (key.value === 'args') value.items[0].comment = ' tolerate';
      if (key.value === 'values' && typeof value.value === 'string') value.type = 'BLOCK_LITERAL';
      if (value.items && flowKeys.includes(key.value)) value.flow = true;
    },
  });
  return document.toString({ ...options, defaultKeyType: 'PLAIN', directives: false });
}

const layers = fc.record({ tolerations: fc.shuffledSubarray(WANTED), pins: fc.boolean() });

const cases = fc.record({
  source: fc.constantFrom(...SOURCES),
  fields: fc.record(
    {
      args: fc.constant(['--quiet', '--fast']),
      tolerations: fc.option(fc.shuffledSubarray(OWN)),
      nodeSelector: fc.constantFrom({}, { disk: 'ssd' }),
    },
    { requiredKeys: [], noNullPrototype: true },
  ),
  style: styles,
  first: layers,
  formatters: fc.shuffledSubarray(Object.keys(FORMATTERS), { minLength: 1, maxLength: 2 }),
  second: layers,
});

test('generate, reformat, generate, withdraw: the user keeps their data, and a pod has what is planned', async () => {
  const folder = enter({});
  const property = fc.asyncProperty(cases, async ({ source, fields, style, first, formatters, second }) => {
    const { component, pod, string } = source;
    const own = Object.entries(fields).reduce(
      (data, [key, value]) => withAt(data, [...pod, key], value),
      source.data,
    );
    const onDisk = () => {
      const data = parse(folder.read('a.yaml'), { version: '1.1' });
      return string ? withAt(data, string, parse(getAt(data, string), { version: '1.1' })) : data;
    };
    const run = ({ tolerations, pins }, write = true) => {
      const a = { ...component, emit: 'in-place', tolerations, ...(pins && { runOn: 'pool' }) };
      folder.write({ 'tolerate.yaml': JSON.stringify({ pools: { pool: POOL }, components: { a } }) });
      return generate({ check: !write });
    };
    const planned = ({ tolerations, pins }) => {
      const added = tolerations.filter((each) => !fields.tolerations?.includes(each));
      const list = [...(fields.tolerations ?? []), ...added];
      const data = added.length > 0 ? withAt(own, [...pod, 'tolerations'], list) : own;
      return pins ? withAt(data, [...pod, 'nodeSelector'], { ...fields.nodeSelector, ...POOL.labels }) : data;
    };

    folder.write({
      'a.yaml': print(string ? withAt(own, string, print(getAt(own, string), style)) : own, style),
    });
    await run(first);
    expect(onDisk()).toEqual(planned(first));
    for (const name of formatters) folder.write({ 'a.yaml': await FORMATTERS[name](folder.read('a.yaml')) });
    expect((await run(first, false)).upToDate).toBe(true);
    await run(second);
    expect(onDisk()).toEqual(planned(second));
    await run({ tolerations: [] });
    expect(onDisk()).toEqual(own);
    expect(folder.read('a.yaml').match(/# tolerate/g) ?? []).toHaveLength(fields.args ? 1 : 0);
  });
  await fc.assert(property, runs(100));
});
