import { describe } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { schedule } from '../../src/commands/schedule.js';
import { generate, verify } from '../../src/index.js';
import { applyChanges } from '../../src/io/writer.js';
import { itReports, specOf } from '../support/diagnostics.js';
import { deployment, stream } from '../support/objects.js';

const web = deployment('web');
const source = { manifests: 'web.yaml' };
const app = (keys, top) => ({ 'web.yaml': web, ...specOf({ ...source, ...keys }, top) });
const environments = { dev: {}, prod: { use: 'arm64' } };
const pools = { a: { labels: { pool: 'a' } } };
const unpinnable = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, spec: {} };
const kinds = [{ group: 'example.com', kind: 'Widget', paths: 'spec.tolerations' }];

describe('generate', () => {
  const changing = (p) => applyChanges([{ file: p.path('web.yaml'), before: 'old', after: 'new' }]);
  itReports(
    () => generate(),
    [
      ['cannot-mark', 'JSON', { ...app({ emit: 'in-place' }), 'web.yaml': JSON.stringify(web) }],
      ['cannot-pin', 'Widget', { ...app({ runOn: 'a' }, { pools, kinds }), 'web.yaml': unpinnable }],
      ['conflicting-edits', 'web.yaml', app({ emit: 'in-place' }, { environments })],
      ['unwritable', 'web.yaml', app(), changing],
      [
        'pool-clash',
        'pool "a"',
        { ...app({ runOn: 'a' }, { pools }), 'web.yaml': deployment('web', { nodeSelector: { pool: 'b' } }) },
      ],
      ['matches-nothing', 'db', app({ workloads: [{ match: { name: 'db' } }] })],
      ['conflicting-edits', 'out', app({ output: 'out' }, { environments })],
      ['sops', 'SOPS', { ...app({ emit: 'in-place' }), 'web.yaml': { ...web, sops: { mac: 'x' } } }],
      ['bad-template', 'no template', { ...app({}, { templates: 't' }), 't/value.hbs': '' }],
      ['unwritable', 'web.yaml', app({}, { output: 'web.yaml/out' })],
    ],
  );
});

describe('verify', () => {
  const edited = async (p) => (await generate(), p.write({ 'generated/app/values.yaml': 'a: []' }), verify());
  itReports(edited, [['stale', 'values.yaml', specOf({ helm: { paths: 'a' } })]]);
});

describe('inject', () => {
  const config = { kind: 'ConfigMap', use: 'arm64', data: { use: 'arm64' } };
  const list = {
    apiVersion: 'config.kubernetes.io/v1',
    kind: 'ResourceList',
    functionConfig: config,
    items: [],
  };
  itReports(
    () => inject({ spec: 'tolerate.yaml', text: stream(web) }),
    [
      ['usage', 'components', app({}, { components: { a: source, b: source } })],
      ['usage', 'environments', app({}, { environments })],
      [
        'nothing-selected',
        'no such component',
        app({ environments: 'dev' }, { environments }),
        () => inject({ env: 'prod', text: '' }),
      ],
      ['yaml-duplicate-key', '"use"', {}, () => inject({ text: stream(list) })],
      ['usage', 'in place', {}, () => inject({ text: '', inPlace: true })],
    ],
  );
});

describe('schedule', () => {
  const node = (name, labels = {}) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name, labels } });
  const nodes = (...all) => ({ ...app(), 'nodes.yaml': stream(...all) });
  const twoPools = { pools: { ...pools, b: { labels: { pool: 'b' } } } };
  itReports(
    () => schedule({ nodes: 'nodes.yaml' }),
    [
      ['invalid-value', '"a"', nodes(node('a'), node('a', { pool: 'b' }))],
      ['missing-key', 'no name', nodes(node(undefined))],
      ['usage', 'no pools', app(), () => schedule()],
      ['usage', 'web.yaml', app(), () => schedule({ spec: 'web.yaml', manifests: 'web.yaml' })],
      ['taint-blocks', 'running pods stay', app({}, twoPools), () => schedule({ taint: 'a=new:NoSchedule' })],
    ],
  );
});
