import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { inject } from '../../../src/commands/inject.js';
import { bin, objectsOf, project, tools } from '../../support/project.js';
import { keysIn, OWN, podSpecOf, workload } from './support.js';

const WORKLOADS = `${workload('web', OWN)}---\n${workload('worker', OWN)}`;
const SETTINGS = {
  sets: { mine: ['set:*'] },
  use: ['mine'],
  workloads: [{ match: { name: 'worker' }, mode: 'replace', from: 'donor.yaml' }],
};

function build(config, exec = { args: ['inject'] }) {
  const annotations = { 'config.kubernetes.io/function': stringify({ exec: { path: bin, ...exec } }) };
  return project({
    'app/kustomization.yaml': { resources: ['app.yaml'], transformers: ['function.yaml'] },
    'app/app.yaml': WORKLOADS,
    'app/donor.yaml': workload('donor', OWN.replace('own', 'given')),
    'app/function.yaml': {
      apiVersion: 'tolerate/v1',
      kind: 'Tolerate',
      metadata: { name: 'f', annotations },
      ...config,
    },
  }).exec(tools.kustomize, ['build', '--enable-alpha-plugins', '--enable-exec', 'app']);
}

describe.skipIf(!tools.kustomize)('under kustomize', () => {
  const data = Object.fromEntries(Object.entries(SETTINGS).map(([key, value]) => [key, stringify(value)]));

  it.each([
    ['at the top', SETTINGS],
    ['under spec', { spec: SETTINGS }],
    ['in a ConfigMap', { apiVersion: 'v1', kind: 'ConfigMap', data }],
  ])('takes its settings %s', (_, config) => {
    expect(keysIn(build(config))).toEqual({ web: ['own', 'set'], worker: ['given'] });
  });

  it('runs with no arguments', () => {
    expect(keysIn(build(SETTINGS, {}))).toEqual({ web: ['own', 'set'], worker: ['given'] });
  });

  it('takes flags where the config has no settings', () => {
    expect(keysIn(build({}, { args: ['inject', '-t', 'flag:*'] })).web).toEqual(['own', 'flag']);
  });

  it('fails the build with the cause', () => {
    expect(() => build({ spec: { tolerations: ['a=b'] } })).toThrow('the effect is missing from "a=b"');
  });
});

const resourceList = (functionConfig) => ({
  apiVersion: 'config.kubernetes.io/v1',
  kind: 'ResourceList',
  items: objectsOf(workload('web')),
  functionConfig,
});

it('takes a ResourceList as JSON', async () => {
  const { output } = await inject({ text: JSON.stringify(resourceList({ tolerations: ['a:*'] })) });
  expect(podSpecOf(JSON.parse(output).items[0]).tolerations).toEqual([{ key: 'a', operator: 'Exists' }]);
});

it('names every mistake of a config, by its line', async () => {
  const text = stringify(
    resourceList({ spec: { toleration: [], use: ['nope'], workloads: [{ skip: true }] } }),
  );
  const { diagnostics } = await inject({ text }).catch((failure) => failure);
  expect(diagnostics.map(({ at, message }) => [text.split('\n')[at.line - 1].trim(), message])).toEqual([
    ['toleration: []', 'unknown key "toleration" in functionConfig.spec'],
    ['- skip: true', 'workloads[0] has no "match"'],
    ['- nope', 'there is no set named "nope"'],
  ]);
});

describe('no arguments are still a usage error', () => {
  it.each(['', WORKLOADS])('with other input', (input) => {
    expect(project().run([], { input })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('name a command'),
    });
  });

  it('with a pipe that stays open', async () => {
    expect(await once(spawn(process.execPath, [bin]), 'exit')).toEqual([2, null]);
  });
});
