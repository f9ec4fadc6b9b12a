import { describe, expect, it } from 'vitest';
import { formatDiagnostic, generate, verify } from '../../../src/index.js';
import { parse } from 'yaml';
import { helmRelease, lacksTools, repository, shop, statusesOf } from '../../sources/support.js';
import { pod } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';

const because = 'It was looked into.';
const hidden = helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'hidden' }] });
const overSecret = (top, templates) =>
  repository(
    { flux: 'apps/shop.yaml', emit: 'in-place' },
    { 'apps/shop.yaml': hidden, ...shop(templates) },
    top,
  );
const withFixedPods = (top) => repository({ helm: 'charts/shop' }, shop({ a: pod('a'), b: pod('b') }), top);

describe.skipIf(lacksTools)('accept', () => {
  it.each([
    ['a doubt', overSecret],
    ['unreached pods', withFixedPods],
  ])('settles %s with the entries that the messages print', async (_, start) => {
    const p = start();
    const red = p.run(['generate']);
    expect(red.status).toBe(1);
    p.respec({ accept: parse(red.stderr.match(/(?<=under "accept": ).*/g).join('\n')) });
    const green = p.run(['generate']);
    expect(green).toMatchObject({ status: 0, stderr: expect.stringMatching(/\d accepted.*\n$/) });
    expect(green.stderr).not.toMatch(/error|warning|notice/);
    expect([(await verify()).findings, (await verify({ strict: true })).ok]).toEqual([[], false]);
  });

  it('settles only the pods that it matches', async () => {
    withFixedPods({ accept: [{ code: 'unreached', match: { name: 'a' }, because }] });
    const result = await generate();
    expect([result.ok, statusesOf(result)]).toEqual([false, { a: 'accepted', b: 'failed', 'app-web': 'ok' }]);
  });

  it.each([{ path: 'elsewhere' }, { match: { name: 'other' } }])(
    'lets nothing be written where %j does not fit',
    async (limit) => {
      const p = overSecret({ accept: [{ code: 'values-not-read', ...limit, because }] });
      expect(codesOf(await generate())).toEqual(['values-not-read']);
      expect(p.read('apps/shop.yaml')).not.toContain('tolerate');
    },
  );

  it('warns of an entry that fits nothing', async () => {
    repository({ helm: 'charts/shop' }, {}, { accept: [{ code: 'unreached', because }] });
    for (const command of [generate, verify])
      expect(await command()).toMatchObject({ ok: true, findings: [{ code: 'matches-nothing' }] });
  });

  it('hides no pod that is wrong', async () => {
    overSecret({ accept: [{ code: 'values-not-read', because }] });
    expect(statusesOf(await verify())).toEqual({ 'shop-web': 'failed' });
  });

  it('is not idle to verify where only generate has the finding', async () => {
    repository({ helm: { chart: 'charts/shop', postRender: true } }, shop({ a: pod('a') }), {
      accept: [{ code: 'post-rendered', because }],
    });
    expect([(await generate()).findings, (await verify()).findings]).toEqual([[], []]);
  });
});

it.each([
  [{ code: 'lost', because }, 'cannot be accepted'],
  [{ code: 'build-failed', because }, 'cannot be accepted'],
  [{ code: 'unreachd', because }, 'did you mean "unreached"?'],
  [{ code: 'unreached' }, 'has no "because"'],
  [{ code: 'unreached', because: ' ' }, '"because" is empty'],
])('the entry %j is refused', async (entry, words) => {
  withFixedPods({ accept: [entry] });
  expect((await failureOf(generate())).diagnostics.map(formatDiagnostic).join()).toContain(words);
});

describe('an object whose pods are not reached', () => {
  const spec = 'kind: Pod\nspec:\n  containers:\n    - {name: a, image: a}\n';
  const runner = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'runner', namespace: 'ci' },
    data: { 'pod.yaml': spec },
  };
  const app = { manifests: 'runner.yaml', emit: 'in-place' };
  const policy = (namespaces) => ({ components: { app, policy: { pods: { namespaces } } } });

  it('is settled once its text has what the spec asks for', async () => {
    const codesWith = async (value) => {
      const data = {
        'pod.yaml': `${spec}  tolerations: [{key: dedicated, value: ${value}, effect: NoSchedule}]\n`,
      };
      repository(app, { 'runner.yaml': { ...runner, data } });
      return codesOf(await generate());
    };
    expect(await codesWith('other')).toContain('pod-in-text');
    expect(await codesWith('infra')).not.toContain('pod-in-text');
  });

  it.each([
    [{}, 'not checked'],
    [{ accept: [{ code: 'pod-in-text', match: { name: 'runner' }, because }] }, 'accepted'],
    [policy(['other']), 'not checked'],
    [policy(['ci']), undefined],
  ])('with %j has the row: %s', async (top, status) => {
    repository(app, { 'runner.yaml': runner }, top);
    const result = await generate();
    expect([statusesOf(result).runner, result.ok]).toEqual([status, status !== 'not checked']);
  });
});

it.skipIf(lacksTools)('messages with one cause are printed once, with an entry for all', () => {
  const names = [...'abcdef'];
  const p = repository(
    {},
    Object.fromEntries(names.map((name) => [`apps/${name}.yaml`, { ...hidden, metadata: { name } }])),
    {
      components: Object.fromEntries(
        names.map((name) => [name, { flux: `apps/${name}.yaml`, emit: 'in-place' }]),
      ),
    },
  );
  const { stderr } = p.run(['generate']);
  expect(stderr.match(/error:/g)).toHaveLength(1);
  expect(stderr).toMatch(/and 5 more like it: b, c, d, e, f\n[^]*\{code: values-not-read, path: apps, /);
  expect(JSON.parse(p.run(['generate', '--format', 'json']).stdout).findings).toHaveLength(6);
});
