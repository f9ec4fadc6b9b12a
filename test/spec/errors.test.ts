import { writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { enter, failureOf } from '../support/library.js';
import { deployment, stream } from '../support/objects.js';

const web = stream(deployment('web'));
const app = (keys) => `components:\n  app:\n    manifests: [web.yaml]\n    ${keys}\n`;
const entry = (text) => `tolerations:\n  - ${text}\n`;

async function messageFor(files, options) {
  const p = enter({ 'web.yaml': web, 'tolerate.yaml': app('use: [arm64]'), ...files });
  const before = p.snapshot();
  const failure = await failureOf(generate(options));
  expect(failure.exitCode).toBe(2);
  expect(p.snapshot()).toEqual(before);
  return `${failure.message}\n`;
}

/** Each input with the whole message that it gets. `vitest --update` writes the file again. */
async function transcript(inputs, file) {
  const cases = [];
  for (const text of inputs)
    cases.push(`${text.trimEnd().replace(/^/gm, '> ')}\n${await messageFor({ [file]: text })}`);
  return cases.join('\n');
}

it('says what is wrong with a toleration', async () => {
  const entries = [
    'localstorage=testvalue',
    'localstorage',
    'a=b:',
    'a=b: NoSchedule',
    'a=b:noschedule',
    '":NoSchedule"',
    'a b=c d:NoSchedule',
    '{key: a, efect: NoSchedule}',
    '{key: a, operator: exists}',
    '{key: a, operator: Exists, value: b}',
    '{effect: NoSchedule}',
    '{key: a, value: [b, c]}',
    '{key: a, effect: NoSchedule, tolerationSeconds: 5}',
    '{key: a, effect: NoExecute, tolerationSeconds: "5"}',
    '',
  ];
  await expect(await transcript(entries.map(entry), 'tolerate.yaml')).toMatchFileSnapshot(
    'messages/tolerations.txt',
  );
});

it('says what is wrong with a spec', async () => {
  const specs = [
    'apiVersion: tolerate/v2',
    'componets: {}',
    'components:\n\tapp: {}',
    'use: [arm64]\nuse: [everything]',
    'use: [arm64]\n---\nuse: [everything]',
    'use: [*infra]',
    '```yaml\nuse: [arm64]\n```',
    'use: [arm64\nskip: true',
    'components: [app]',
    'components: {app: {}}',
    'components: {../app: {manifests: web.yaml}}',
    'components: {app: {manifests: web.yaml}, App: {manifests: web.yaml}}',
    'components: {app: {manifests: webb.yaml}}',
    'components: {app: {manifests: "*.yml"}}',
    'components: {app: {kustomize: .}}',
    'components: {app: {helm: {paths: [a..b]}}}',
    'components: {app: {helm: {paths: [a]}, workloads: [{match: {}}]}}',
    'environments: {dev: , Dev: }',
    'environments: {dev: {components: {app: {skip: true}}}}',
    'kinds: [{group: example.com/v1, kind: Widget, paths: ["a[*]"]}]',
    'pools: {infra: {taints: [dedicated=infra]}}\nrunOn: infra\nallowOn: [infr]',
    app('toleration: []'),
    app('use: [controlplane]'),
    app('mode: replce'),
    app('kustomize: .'),
    app('emit: values'),
    app('environments: [dev]'),
    app('output: out/{environment}'),
    app('output: out\nenvironments: {dev: , prod: }'),
    app('workloads: [{skip: true}]'),
    app('from: [gone.yaml]\n    use: [nope]\n    tolerations: [a]\n    skip: maybe'),
    'components: {app: {helm: {paths: [a], values: [gone.yaml]}, use: [nope]}}',
  ];
  await expect(await transcript(specs, 'tolerate.yaml')).toMatchFileSnapshot('messages/specs.txt');
});

it('says what is wrong with a manifest', async () => {
  const pod = 'apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n';
  const manifests = [
    `${pod}spec:\n\tcontainers: []`,
    `${pod}spec: {}\nspec: {}`,
    `${pod}spec: {tolerations: {key: a}}`,
    `${pod}spec:\n  tolerations: {{ toYaml .Values.tolerations }}`,
    `${pod}---\n${pod}`,
    `${pod}---\nreplicas: 2`,
    'apiVersion: v1\nkind: Pod\nmetadata: {generateName: web-}',
    '[{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}]',
  ];
  await expect(await transcript(manifests, 'web.yaml')).toMatchFileSnapshot('messages/manifests.txt');
});

it('lists the components when an option names another', async () => {
  expect(await messageFor({}, { component: 'ap' })).toBe(
    'error: there is no component named "ap"\n  fix: did you mean "app"? Choose from: app\n',
  );
});

it('writes nothing for a good component beside two broken ones, and names both', async () => {
  const components = { good: { manifests: 'web.yaml' }, one: { manifests: 'x1' }, two: { manifests: 'x2' } };
  expect(await messageFor({ 'tolerate.yaml': { components } })).toMatch(
    /x1 does not exist.*x2 does not exist/s,
  );
});

it('asks for UTF-8', async () => {
  enter();
  writeFileSync('tolerate.yaml', '\uFEFFuse: [arm64]', 'utf16le');
  expect((await failureOf(generate())).message).toBe(
    'tolerate.yaml:1:1: error: this is not UTF-8 text\n  fix: save it as UTF-8',
  );
});
