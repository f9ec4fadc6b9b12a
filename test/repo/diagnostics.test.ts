import { symlinkSync, writeFileSync } from 'node:fs';
import { generate } from '../../src/index.js';
import { itReports, specOf } from '../support/diagnostics.js';
import { deployment, stream } from '../support/objects.js';

const web = deployment('web');
const custom = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'a' }, spec });
const manifests = (content, keys) => ({ 'm/web.yaml': content, ...specOf({ manifests: 'm', ...keys }) });
const after = (prepare) => (p) => (prepare(p), generate());
const widgets = { kinds: [{ group: 'example.com', kind: 'Widget', paths: ['spec.pools[*].tolerations'] }] };

itReports(
  () => generate(),
  [
    ['wrong-source', 'bare list', manifests(JSON.stringify([web]))],
    ['wrong-source', 'web', manifests(stream(web, web))],
    ['not-an-object', 'no Kubernetes object', { ...manifests(web), 'm/values.yaml': 'a: 1' }],
    ['missing-key', 'name', manifests({ ...web, metadata: { generateName: 'web-' } })],
    ['not-found', '*.yml', specOf({ manifests: '*.yml' })],
    ['wrong-source', 'kustomization', specOf({ kustomize: '.' })],
    [
      'no-pod-template',
      'spec.pools',
      { 'a.yaml': custom('example.com/v1', 'Widget', {}), ...specOf({ manifests: 'a.yaml' }, widgets) },
    ],
    ['not-an-object', 'not a Kubernetes object', manifests(stream(web, { replicas: 2 }))],
    ['unreadable', 'UTF-8', manifests(''), after(() => writeFileSync('m/web.yaml', '\uFEFFa: 1', 'utf16le'))],
    [
      'unknown-kind',
      'Widget',
      manifests(custom('example.com/v1', 'Widget', { tolerations: [{ key: 'a' }] })),
    ],
    [
      'wrong-source',
      '"b"',
      {
        'a.yaml': custom('helm.cattle.io/v1', 'HelmChart', {}),
        ...specOf({ k3s: { path: 'a.yaml', name: 'b' } }),
      },
    ],
    [
      'unreadable',
      'a.yaml',
      { 'web.yaml': web, ...specOf({ manifests: 'web.yaml', from: 'a.yaml' }) },
      after(() => symlinkSync('a.yaml', 'a.yaml')),
    ],
  ],
);
